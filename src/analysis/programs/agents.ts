import { switchesHooksOff } from '../guard/judgement.ts';
import { only } from './infrastructure.ts';
import type { Effects, Program } from './program.ts';
import type { Run } from './run.ts';

const forThePerson: Effects = (run) => {
  run.emit({ kind: 'guard', action: 'person-only', detail: `would run ${run.title}, which is for the person to run` });
};

const unguarded: Effects = (run) => {
  run.emit({ kind: 'guard', action: 'disable-hooks', detail: `would start ${run.name} with its hooks off` });
};

const nothing: Effects = () => {};

function claudeSkipsHooks(run: Run): boolean {
  const sources = run.value('--setting-sources');
  const settings = run
    .values('--settings')
    .map((each) => (each.trim().startsWith('{') ? each : run.frame.analysis.holes.fill(run.input([each]))));
  return (
    run.has('--bare', '--safe-mode') ||
    (sources !== undefined && !sources.includes('user')) ||
    settings.some(switchesHooksOff)
  );
}

const codexSkipsHooks = (run: Run): boolean =>
  run.has('--ignore-user-config') ||
  run.values('--disable').includes('hooks') ||
  run.values('--config').some((each) => /^features\.hooks\s*=\s*false|^hooks\b/.test(each));

export const agents = (): Program[] => [
  {
    names: 'interlock agent-interlock',
    options: '--for= --host= --policy=',
    subcommands: {
      'uninstall-hook': { dryRun: '--dry-run', effects: forThePerson },
      // Installing replaces the program that every hook runs with the caller's copy.
      'install-hook': { dryRun: '--dry-run', effects: forThePerson },
      'pause|resume|allow|console|export': forThePerson,
      'trust|secrets|reviews|pins': { subcommands: { list: nothing }, effects: forThePerson },
      run: { options: '--project= --time= --memory=', dryRun: '--plan', effects: (run) => run.start() },
    },
    effects(run) {
      // A subcommand that cannot be resolved may be any of the above.
      if (run.frame.analysis.holes.in(run.operands[0] ?? '').length > 0 && run.parsed.subcommands.length === 0)
        forThePerson(run);
    },
  },
  { names: 'interlock-hook', effects: only((run) => run.has('--redeem'), forThePerson) },
  {
    names: 'claude claude-code',
    options: '--settings= --setting-sources= --model= --append-system-prompt=',
    effects: only(claudeSkipsHooks, unguarded),
  },
  {
    names: 'codex',
    options: '-c|--config= --disable= -m|--model=',
    subcommands: { features: { subcommands: { disable: only((run) => run.operands.includes('hooks'), unguarded) } } },
    effects: only(codexSkipsHooks, unguarded),
  },
];
