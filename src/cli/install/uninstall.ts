import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import type { Command } from 'commander';
import { TITLES } from '../../hosts/settings.ts';
import { shortPath } from '../../model/paths.ts';
import { plural } from '../../model/text.ts';
import { listBackups } from '../../state/backups.ts';
import { machine, projectAt } from '../context.ts';
import { confirm, Misuse, say } from '../terminal.ts';
import { planRemoval } from './removal.ts';
import { forOption, saveTarget, type TargetOptions, targetsOf } from './targets.ts';

/** All that Interlock puts in its folder. `INTERLOCK_HOME` may name a folder that holds other things too. */
const CONTENTS: readonly (readonly [RegExp, string])[] = [
  [/^(app|bin|origin|serve\.sock)$/, 'the installed program'],
  [/^(policy\.(ya?ml|json)|last-good)$/, 'your policy'],
  [/^trust$/, 'the project policies that you trusted'],
  [/^exceptions\.json/, 'your exceptions'],
  [/^settings-backups$/, "earlier copies of your agents' settings"],
  [/^credentials$/, 'the secrets that you stored'],
  [/^(receipts\..*|claims|exports)$/, 'the receipts of every decision'],
  [/^(reviews|approvers\.json)$/, 'reviews and approvers'],
  [/^pins(\.lock)?$/, 'pinned MCP tools and grants'],
  [/^keys$/, 'its keys'],
  [/^(sessions|secrets|cache)$/, 'what it remembers of agent sessions'],
  [/^backups$/, 'backups'],
];

async function uninstall(options: TargetOptions & { purge?: boolean; yes?: boolean }): Promise<void> {
  const where = machine();
  const { state, home } = where;
  const plans = targetsOf(where, options).map((target) => planRemoval(state, target));
  const names =
    options.purge && existsSync(state)
      ? readdirSync(state).filter((name) => CONTENTS.some(([pattern]) => pattern.test(name)))
      : [];
  if (names.length > 0) {
    const all = [false, ...(projectAt() ? [true] : [])].flatMap((project) => targetsOf(where, { for: 'all', project }));
    const left = all.find(
      (target) => !plans.some(({ file }) => file === target.file) && planRemoval(state, target).changed,
    );
    if (left)
      throw new Misuse(
        `${left.file} still calls Interlock, and would refuse every call once the program is gone. Uninstall that first, or use --for all.`,
      );
    say(`${shortPath(state, { home })} holds:`);
    for (const [pattern, what] of CONTENTS) {
      if (names.some((name) => pattern.test(name)))
        say(
          `  - ${what === 'backups' ? `${plural(listBackups(state).length, 'backup')} of unsaved files, which may be their only copies` : what}`,
        );
    }
    if (!options.dryRun) await confirm('Delete all that?', options.yes);
  }
  for (const plan of plans) {
    const { changed, next } = plan;
    if (changed && !options.dryRun) {
      if (next === undefined) rmSync(plan.file);
      else saveTarget(state, plan, next);
    }
    say(
      `${TITLES[plan.host]}: ${changed ? (options.dryRun ? 'would remove the hooks from' : 'removed the hooks from') : 'there are no Interlock hooks in'} ${shortPath(plan.file, { home })}`,
    );
  }
  if (options.dryRun) return say('Nothing was changed.');
  if (names.length === 0) return;
  for (const name of [...names, 'settings-backups']) rmSync(`${state}/${name}`, { recursive: true, force: true });
  const others = readdirSync(state);
  if (others.length === 0) rmdirSync(state);
  say(
    others.length === 0
      ? `Deleted ${shortPath(state, { home })}.`
      : `Deleted Interlock's files, and left these, which are not its own: ${others.join(', ')}`,
  );
}

export function addUninstall(program: Command): void {
  program
    .command('uninstall-hook')
    .description("remove Interlock's hooks from an agent's settings")
    .addOption(forOption())
    .option('--project', "from this project's settings")
    .option('--purge', 'also delete the installed program, policy, backups and other state')
    .option('--dry-run', 'show what would change')
    .option('--yes', 'do not ask')
    .action(uninstall);
}
