import { basename } from 'node:path/posix';
import type { Scope } from '../scope.ts';
import { ARGUMENTS, blur, CWD, type State, type Value } from './state.ts';

const NUMBERS = /^([$!?]|RANDOM|SRANDOM|PPID|BASHPID|SECONDS|EPOCHSECONDS|LINENO|UID|EUID)$/;

/** The value that the agent's shell starts with. Only paths are taken over, so that no secret gets into a message. */
function fromEnvironment({ analysis: { setting }, machine }: Scope, name: string): string | undefined {
  if (machine) return name === 'HOME' ? `/home/${machine.name.replace(/\W/g, '-')}` : undefined;
  if (name === 'HOME') return setting.places.home;
  if (name === 'USER' || name === 'LOGNAME') return setting.env[name] ?? basename(setting.places.home);
  // The launcher replaces these for its own run, and the hook's directory is not the call's.
  if (/^(PATH|OLDPWD|INTERLOCK_.*)$/.test(name)) return undefined;
  const value = setting.env[name];
  return value?.startsWith('/') && !/[+=]/.test(value) ? value : undefined;
}

export function lookup(scope: Scope, state: State, name: string): Value {
  const { analysis } = scope;
  if (name === '*' || name === '#' || /^[1-9]\d*$/.test(name)) {
    const all = lookup(scope, state, ARGUMENTS) ?? [];
    if (name === '*') return all;
    const value = name === '#' ? String(all.length) : all[Number(name) - 1];
    return value === undefined ? undefined : [value];
  }
  const values = state.variables.get(name === 'PWD' && !state.variables.has(name) ? CWD : name)?.values;
  if (values) return values.length === 1 ? values[0] : [blur(analysis.holes, name, values)];
  if (name === ARGUMENTS) return [];
  if (NUMBERS.test(name)) return [analysis.holes.add({ label: `$${name}` })];
  return [fromEnvironment(scope, name) ?? analysis.inherited(name)];
}

export const scalar = (scope: Scope, state: State, name: string): string | undefined => lookup(scope, state, name)?.[0];

export const cwdOf = (scope: Scope, state: State): string => scalar(scope, state, CWD) ?? scope.cwd;

/** Nothing in the call set it, and the agent's environment does not have it. */
export const isAbsent = (scope: Scope, state: State, name: string): boolean =>
  /^[A-Za-z_]/.test(name) &&
  scope.analysis.setting.env[name] === undefined &&
  scalar(scope, state, name) === scope.analysis.inherited(name);
