import type { Holes } from '../holes.ts';
import type { Scope } from '../scope.ts';
import type { Node } from './parse.ts';

/** A scalar is an array of one. Undefined is a variable known to be unset. */
export type Value = readonly string[] | undefined;

export interface Variable {
  /** After a branch, a variable can hold any of several values. */
  readonly values: readonly Value[];
  readonly exported: boolean;
}

export interface ShellFunction {
  readonly body: Node;
  /** The text that the body's positions refer to. */
  readonly text: string;
  /** It may not be defined when its name is used, and then the program of that name runs. */
  readonly doubtful?: boolean;
}

/**
 * What a shell remembers. It is never changed in place, so a branch costs nothing until it differs. The working
 * directory, the directory stack, the arguments and the shell's options are variables too, under the names below.
 */
export interface State {
  readonly variables: ReadonlyMap<string, Variable>;
  readonly functions: ReadonlyMap<string, ShellFunction>;
}

export const CWD = ' cwd';
export const DIRECTORY_STACK = ' stack';
export const ARGUMENTS = '@';
export const optionName = (option: string): string => ` -o ${option}`;

/** The states in which a command can end, by its exit status. Neither is there after `exit`. */
export interface Outcome {
  readonly ok?: State | undefined;
  readonly failed?: State | undefined;
}

export const either = (state: State | undefined): Outcome => ({ ok: state, failed: state });

export type Sink = (text: string) => void;

export interface Streams {
  /** Undefined when nothing is piped or redirected in. */
  readonly stdin: string | undefined;
  readonly out: Sink;
  readonly err: Sink;
}

/** Where in a script a command stands. */
export interface Frame extends Scope, Streams {
  /** The text that the nodes' positions refer to. */
  readonly text: string;
  /** That text is the call's own, so a position in it can be rewritten. */
  readonly verbatim: boolean;
  /** Collect the states that leave by `exit`, `return` and `break` or `continue`. */
  readonly exits: State[];
  readonly returns?: State[];
  readonly breaks?: State[];
  /** Traps set by this shell, which run when it ends. */
  readonly traps: string[];
  readonly calling: readonly string[];
  /** Collects the variables that the running function declares as its own. */
  readonly locals?: Set<string>;
  /** The body may run again with other values, so no branch in it can be ruled out. */
  readonly repeats?: boolean;
  /** Its status is tested, so `set -e` does not end the shell when it fails. */
  readonly tested?: boolean;
  /** The whole pipeline, which says more in a message than the `sh` at its end. */
  readonly pipeline?: string;
}

export const EMPTY_STATE: State = { variables: new Map(), functions: new Map() };

export function assign(state: State, name: string, value: Value, exported?: boolean): State {
  const variable = { values: [value], exported: exported ?? state.variables.get(name)?.exported ?? false };
  return { ...state, variables: new Map(state.variables).set(name, variable) };
}

/** Gives `names` the values that they had in `earlier`. */
export function restore(state: State, earlier: State, names: Iterable<string>): State {
  const variables = new Map(state.variables);
  for (const name of names) {
    const variable = earlier.variables.get(name);
    if (variable) variables.set(name, variable);
    else variables.delete(name);
  }
  return { ...state, variables };
}

export const isOn = (state: State, option: string): boolean =>
  state.variables.get(optionName(option))?.values.every((value) => value?.[0] === 'on') ?? false;

const MOST_VALUES = 8;
const MOST_READINGS = 16;

const same = (a: Value, b: Value): boolean =>
  a === b || (a?.length === b?.length && (a?.every((item, index) => item === b?.[index]) ?? false));

export const blur = (holes: Holes, name: string, values: readonly Value[]): string =>
  holes.derive(name === CWD ? 'the working directory' : `$${name}`, values.flat().join(''));

const joinFunctions = (a: State['functions'], b: State['functions']): State['functions'] =>
  new Map(
    [...a, ...b].map(([name, defined]) => [
      name,
      a.get(name) === b.get(name) ? defined : { ...defined, doubtful: true },
    ]),
  );

/** The state after either of two paths was taken. */
export function join({ analysis }: Scope, a: State | undefined, b: State | undefined): State | undefined {
  if (!a || !b || a === b) return a ?? b;
  const variables = new Map(a.variables);
  for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
    const [left, right] = [a.variables.get(name), b.variables.get(name)];
    if (left === right) continue;
    const values: Value[] = [];
    for (const value of [left, right].flatMap(
      (side) => side?.values ?? [name.startsWith(' ') ? undefined : [analysis.inherited(name)]],
    )) {
      if (!values.some((other) => same(other, value))) values.push(value);
    }
    const exported = Boolean(left?.exported || right?.exported);
    variables.set(name, {
      values: values.length > MOST_VALUES ? [[blur(analysis.holes, name, values)]] : values,
      exported,
    });
  }
  return { variables, functions: a.functions === b.functions ? a.functions : joinFunctions(a.functions, b.functions) };
}

export const joinAll = (scope: Scope, states: readonly (State | undefined)[]): State | undefined =>
  states.reduce((joined, state) => join(scope, joined, state), undefined);

export const joinOutcomes = (scope: Scope, outcomes: readonly Outcome[]): Outcome => ({
  ok: joinAll(
    scope,
    outcomes.map(({ ok }) => ok),
  ),
  failed: joinAll(
    scope,
    outcomes.map(({ failed }) => failed),
  ),
});

export const afterwards = (scope: Scope, { ok, failed }: Outcome): State | undefined => join(scope, ok, failed);

/** One state for each way to choose among the values of the variables that `source` uses. */
export function readings(state: State, source: string): State[] {
  let states = [state];
  for (const [name, { values }] of state.variables) {
    if (values.length < 2 || states.length * values.length > MOST_READINGS) continue;
    const used =
      name === CWD ||
      (name === ARGUMENTS ? /\$\{?[@*\d]/.test(source) : source.includes(`$${name}`) || source.includes(`\${${name}`));
    if (used) states = states.flatMap((each) => values.map((value) => assign(each, name, value)));
  }
  return states;
}
