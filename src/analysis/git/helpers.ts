import type { Run } from '../programs/run.ts';
import { assign } from '../shell/state.ts';

const VARIABLES = [
  'GIT_EDITOR',
  'GIT_SEQUENCE_EDITOR',
  'GIT_PAGER',
  'GIT_SSH_COMMAND',
  'GIT_EXTERNAL_DIFF',
  'EDITOR',
  'VISUAL',
  'PAGER',
];
const SETTING = /^(?:core\.(?:editor|pager|sshcommand|fsmonitor)|sequence\.editor|diff\.external|pager\.\w+)=(.*)$/is;

/** The commands that this call tells git to start as its editor, pager and the like. */
export function startsHelpers(run: Run): void {
  const named = VARIABLES.filter((name) => run.state.variables.has(name));
  const commands = [
    ...named.map((name) => run.variable(name)),
    ...run.values('--config').map((each) => SETTING.exec(each)?.[1]),
  ];
  // A helper that is itself git would otherwise start itself for ever.
  const state = named.reduce((each, name) => assign(each, name, ['']), run.state);
  for (const command of commands) if (command) run.with({ out: () => {} }, state).shell(command);
}
