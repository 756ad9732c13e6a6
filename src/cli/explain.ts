import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { judge } from '../engine/judge.ts';
import { consequenceOf, spellArguments } from '../engine/messages.ts';
import { siteAt } from '../engine/sites.ts';
import { withKnownSecrets } from '../engine/world.ts';
import { HOST_NAMES } from '../model/event.ts';
import type { Places } from '../model/facts.ts';
import type { Intent } from '../model/intent.ts';
import { shortPath } from '../model/paths.ts';
import { HOLES, oneLine } from '../model/text.ts';
import { callOf } from '../model/tools.ts';
import { readCredential } from '../state/credentials.ts';
import { machine } from './context.ts';
import { paint, paintVerdict, say, sayJson, warn } from './terminal.ts';

/** An intent as plain data, with `…` for what could not be resolved. */
function plain({ commands, contents: _, ...intent }: Intent): Record<string, unknown> {
  const command = intent.kind === 'run' ? commands.at(-1)?.argv.join(' ') : undefined;
  return JSON.parse(JSON.stringify({ ...intent, command }).replace(HOLES, '…'));
}

function spell(intent: Intent, places: Places): string {
  const { kind: _kind, source: _source, detail, command, path, unsaved: _unsaved, ...facts } = plain(intent);
  const subject = command ?? (typeof path === 'string' ? shortPath(path, places) : detail);
  const shown = Object.entries(facts).filter(
    ([key, value]) => value !== false && !(key === 'action' && /^(program|builtin)$/.test(String(value))),
  );
  return [
    oneLine(String(subject ?? '')),
    shown.length > 0 ? `(${shown.map(([key, value]) => (value === true ? key : `${key}: ${value}`)).join(', ')})` : '',
  ]
    .join(' ')
    .trim();
}

export function addExplain(program: Command): void {
  program
    .command('explain')
    .description('show what a command would do, the rules that match it, and the verdict; it runs nothing')
    .argument('<command>', 'the command, in quotes')
    .showHelpAfterError("Put the command in quotes: interlock explain 'rm -rf notes'")
    .option('--cwd <folder>', 'where it would run')
    .addOption(new Option('--host <name>', 'the agent that would run it').choices(HOST_NAMES).default('claude-code'))
    .option('--json', 'print JSON')
    .action((command: string, options: { cwd?: string; host: string; json?: boolean }) => {
      const cwd = resolve(options.cwd ?? '.');
      const { world, notices } = siteAt(machine(), cwd, { stores: false });
      const call = { ...callOf('Bash', { command }, cwd), hidesInput: options.host === 'codex' };
      const {
        verdict,
        matches,
        rewritten,
        intents: all,
      } = judge(
        call,
        withKnownSecrets({ ...world, agent: options.host, credential: (id) => readCredential(world.places.state, id) }),
      );
      const intents = all.filter(({ kind }) => kind !== 'call');
      const rules = [
        ...new Map(matches.toReversed().map((match) => [`${match.rule.id} ${match.standing}`, match])).values(),
      ]
        .reverse()
        .map(({ rule, standing, note }) => {
          const { id, verdict: own, layer, locked = false, reason, instead } = rule;
          const consequence = consequenceOf(
            matches.filter((each) => each.rule === rule && each.standing === standing),
            world.places,
          );
          return { id, verdict: own, layer, locked, standing, consequence, note, reason, instead };
        });
      for (const notice of notices) warn(`Note: ${notice}`);
      if (options.json) return sayJson({ verdict, rules, intents: intents.map(plain), rewritten: rewritten?.command });

      say(paint('bold', 'Intents'));
      for (const intent of intents) say(`  ${intent.kind.padEnd(9)}${spell(intent, world.places)}`);
      say(paint('bold', 'Rules'), rules.length === 0 ? '\n  none matched' : '');
      for (const rule of rules) {
        say(
          '  ',
          paintVerdict(rule.verdict, 9),
          rule.id,
          paint(
            'dim',
            ` (${[rule.locked && 'locked', rule.layer, rule.standing !== 'enforced' && rule.standing].filter(Boolean).join(', ')})`,
          ),
        );
        for (const line of [rule.consequence, rule.note, rule.reason, rule.instead && `Instead: ${rule.instead}`])
          if (line) say(`           ${oneLine(line, 600)}`);
      }
      if (rewritten) say(paint('bold', 'Runs as '), spellArguments(rewritten));
      const backsUp = verdict !== 'deny' && intents.some(({ unsaved }) => unsaved);
      say(paint('bold', 'Verdict  '), paintVerdict(verdict), backsUp ? ', after a backup of the unsaved files' : '');
    });
}
