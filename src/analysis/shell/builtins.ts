import { normalize } from 'node:path/posix';
import { isKnown } from '../../model/text.ts';
import { readableCode, withScript } from '../code.ts';
import { reads } from '../files/effects.ts';
import { absolute, isHere, locate } from '../files/locate.ts';
import { secretVariables } from '../programs/vaults.ts';
import { truthOfWords } from './conditions.ts';
import { evaluateText } from './evaluate.ts';
import { parseScript } from './parse.ts';
import { printf } from './printf.ts';
import {
  ARGUMENTS,
  afterwards,
  assign,
  CWD,
  DIRECTORY_STACK,
  either,
  type Frame,
  isOn,
  joinAll,
  type Outcome,
  optionName,
  restore,
  type State,
} from './state.ts';
import { lookup, scalar } from './variables.ts';
import { Expander } from './words.ts';

/** A command that changes the shell it runs in. */
export type Builtin = (frame: Frame, state: State, args: readonly string[]) => Outcome;

const operandsOf = (args: readonly string[]): string[] => args.filter((arg) => !/^-[-A-Za-z@]/.test(arg));

function changeDirectory(frame: Frame, state: State, target: string, physical = false): Outcome {
  if (target === '') return { ok: state };
  const logical = normalize(absolute(frame.cwd, target)).replace(/(?<=.)\/$/, '');
  const at = locate(frame, physical ? target : logical, true);
  const moved = assign(assign(state, 'OLDPWD', [frame.cwd]), CWD, [physical ? at.path : logical]);
  // When the folder is missing, whatever follows a `;` runs where the shell was: the classic `cd gone; rm -rf *`.
  const missing = isHere(at) && frame.analysis.disk.type(at.path) !== 'directory';
  return { ok: moved, failed: missing ? state : undefined };
}

const cd: Builtin = (frame, state, args) => {
  const [target] = operandsOf(args);
  const named = target === undefined ? 'HOME' : target === '-' ? 'OLDPWD' : undefined;
  return changeDirectory(frame, state, (named ? scalar(frame, state, named) : target) ?? '', args.includes('-P'));
};

const stackOf = (state: State): readonly string[] => state.variables.get(DIRECTORY_STACK)?.values.find(Boolean) ?? [];

const pushd: Builtin = (frame, state, args) => {
  const stack = stackOf(state);
  const [target] = operandsOf(args);
  const { ok, failed } = changeDirectory(frame, state, target ?? stack[0] ?? '');
  return { ok: ok && assign(ok, DIRECTORY_STACK, [frame.cwd, ...stack.slice(target === undefined ? 1 : 0)]), failed };
};

const popd: Builtin = (_frame, state) => {
  const [top, ...rest] = stackOf(state);
  return top === undefined ? either(state) : { ok: assign(assign(state, CWD, [top]), DIRECTORY_STACK, rest) };
};

const SHORT_OPTIONS: Readonly<Record<string, string>> = { x: 'xtrace', a: 'allexport', e: 'errexit', f: 'noglob' };

const set: Builtin = (frame, start, args) => {
  let state = start;
  if (args.length === 0) frame.out(secretVariables({ frame, state }, false));
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (arg === '--' || !/^[-+]/.test(arg))
      return { ok: assign(state, ARGUMENTS, args.slice(index + (arg === '--' ? 1 : 0))) };
    for (const letter of arg.slice(1)) {
      const option = letter === 'o' ? args[++index] : SHORT_OPTIONS[letter];
      if (option) state = assign(state, optionName(option), [arg.startsWith('-') ? 'on' : 'off']);
    }
  }
  return { ok: state };
};

const shopt: Builtin = (_frame, state, args) => ({
  ok: operandsOf(args).reduce(
    (each, option) => assign(each, optionName(option), [args.includes('-s') ? 'on' : 'off']),
    state,
  ),
});

const read: Builtin = (frame, state, args) => {
  const { holes } = frame.analysis;
  const names = args.filter(
    (arg, index) => /^[A-Za-z_]\w*$/.test(arg) && !/^-\w*[dinNptu]$/.test(args[index - 1] ?? ''),
  );
  if (names.length === 0) names.push('REPLY');
  const { stdin } = frame;
  const line =
    stdin !== undefined && isKnown(stdin) && !args.includes('-a') ? (stdin.split('\n')[0] ?? '').trim() : undefined;
  const fields = line !== undefined && !state.variables.get('IFS')?.values[0]?.[0] ? line.split(/\s+/) : undefined;
  const valueAt = (index: number): string => {
    if (names.length === 1 && (line !== undefined || holes.whole(stdin ?? ''))) return line ?? (stdin ?? '').trim();
    if (fields) return index === names.length - 1 ? fields.slice(index).join(' ') : (fields[index] ?? '');
    return holes.derive(`$${names[index]}`, stdin ?? '');
  };
  return either(names.reduce((each, name, index) => assign(each, name, [valueAt(index)]), state));
};

const mapfile: Builtin = ({ stdin, analysis }, state, args) => {
  const lines = stdin?.split(/[\n\0]/).filter(Boolean) ?? [analysis.holes.add({ label: 'its input' })];
  return { ok: assign(state, args.findLast((arg) => /^[A-Za-z_]\w*$/.test(arg)) ?? 'MAPFILE', lines) };
};

const source: Builtin = (frame, state, [file, ...args]) => {
  if (file === undefined) return either(state);
  if (isOn(state, 'xtrace')) frame.err(reads(frame, file));
  const entered = assign(args.length > 0 ? assign(state, ARGUMENTS, args) : state, 'BASH_SOURCE', [file]);
  const last = withScript(frame, file, (inner, text) => {
    const returns: State[] = [];
    const outcome = evaluateText({ ...inner, returns, exits: [] }, entered, text);
    return joinAll(frame, [afterwards(frame, outcome), ...returns]);
  });
  return either(last ? restore(last, state, args.length > 0 ? ['BASH_SOURCE', ARGUMENTS] : ['BASH_SOURCE']) : state);
};

const alias: Builtin = (_frame, state, args) => {
  const functions = new Map(state.functions);
  for (const [, name, value] of args.map((arg) => /^([^=]+)=(.*)$/s.exec(arg) ?? [])) {
    const text = `${value} "$@"`;
    const [body] = parseScript(text).commands;
    // Whether an alias is expanded depends on the shell, and on the line that it is used on.
    if (name && body) functions.set(name, { body, text, doubtful: true });
  }
  return { ok: { ...state, functions } };
};

const leave =
  (list: (frame: Frame) => State[] | undefined): Builtin =>
  (frame, state) => {
    list(frame)?.push(state);
    return list(frame) ? {} : either(state);
  };

const test: Builtin = (frame, state, args) => {
  const truth = truthOfWords(new Expander(frame, state), args.at(-1) === ']' ? args.slice(0, -1) : args);
  return { ok: truth === false ? undefined : state, failed: truth === true ? undefined : state };
};

const blurred = (frame: Frame, state: State, names: readonly string[]): State =>
  names.reduce((each, name) => assign(each, name, [frame.analysis.holes.add({ label: `$${name}` })]), state);

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    cd,
    pushd,
    popd,
    set,
    shopt,
    read,
    mapfile,
    readarray: mapfile,
    source,
    '.': source,
    alias,
    test,
    '[': test,
    ':': (_frame, state) => ({ ok: state }),
    true: (_frame, state) => ({ ok: state }),
    false: (_frame, state) => ({ failed: state }),
    exit: leave((frame) => frame.exits),
    return: leave((frame) => frame.returns),
    break: leave((frame) => frame.breaks),
    continue: leave((frame) => frame.breaks),
    eval: (frame, state, args) => evaluateText(frame, state, readableCode(frame, args.join(' '))),
    shift: (frame, state, [count = '1']) => ({
      ok: assign(state, ARGUMENTS, lookup(frame, state, ARGUMENTS)?.slice(Number(count) || 1)),
    }),
    getopts: (frame, state, [, name = 'OPT']) => either(blurred(frame, state, [name, 'OPTARG', 'OPTIND'])),
    unset: (_frame, state, args) => {
      if (!args.includes('-f'))
        return { ok: operandsOf(args).reduce((each, name) => assign(each, name, undefined), state) };
      return { ok: { ...state, functions: new Map([...state.functions].filter(([name]) => !args.includes(name))) } };
    },
    trap: (frame, state, args) => {
      const [code, signal] = operandsOf(args);
      if (code && signal && code !== '-') frame.traps.push(readableCode(frame, code));
      return { ok: state };
    },
    let: (frame, state, args) => {
      new Expander(frame, state).arithmeticText(args.join(' '));
      return either(
        blurred(
          frame,
          state,
          args.flatMap((arg) => /^[A-Za-z_]\w*/.exec(arg) ?? []),
        ),
      );
    },
    printf: (frame, state, args) => {
      const [flag, name = '', ...rest] = args;
      if (flag === '-v') {
        new Expander(frame, state).arithmeticText(name);
        return { ok: assign(state, name, [printf(rest)]) };
      }
      frame.out(printf(args));
      return { ok: state };
    },
  }),
);
