import picomatch from 'picomatch';
import { RE2JS } from 're2js';
import { DETECTORS, type DetectorName } from '../model/detectors.ts';
import type { Command } from '../model/intent.ts';
import { isRecord, messageOf } from '../model/text.ts';
import type { CommandPattern, Condition, PathPattern, Template, ValueTest } from './compiled.ts';
import { listOf, type Pointer, type When } from './document.ts';
import { KEYS, VALUE_TESTS } from './keys.ts';
import { didYouMean } from './suggest.ts';

/** Undefined when the text is not one simple command. */
export type ParseCommand = (text: string) => Command | undefined;

export interface Compiling {
  readonly parseCommand: ParseCommand;
  /** A named list's items. `tight` says whether a longer list stops more calls. */
  list(name: string, tight: boolean, pointer: Pointer): readonly string[];
  report(pointer: Pointer, message: string): void;
}

const BASES = [
  [/^(~|\$HOME)(\/|$)/, 'home'],
  [/^\{state\}(\/|$)/, 'state'],
  [/^(\.|\{project\})(\/|$)/, 'project'],
  [/^\//, 'root'],
  [/^(\*\*\/(?=.)|(?=[^/]*\/?$))/, 'any'],
] as const;

/** The longest plain stretch of each choice that a glob's braces offer. */
function hintsOf(glob: string, budget = 200): string[] {
  const [, before, list = '', after] = /^([^{\\([]*)\{([^{}\\]*,[^{}\\]*)\}(.*)$/s.exec(glob) ?? [];
  const choices = list.split(',');
  if (before !== undefined && choices.length <= budget)
    return choices.flatMap((choice) => hintsOf(before + choice + after, budget / choices.length));
  const stretches = glob.replace(/\[.*\]|\{.*\}|[?*+@!]?\(.*\)|\\./g, '*').split(/\/?[*?]+\/?/);
  return stretches.sort((a, b) => b.length - a.length).slice(0, 1);
}

/** As in `.gitignore`: a bare name matches at any depth, and a folder covers all in it. */
/** The folder that a pattern starts from, and the glob under it. */
export function splitPath(given: string): { base: PathPattern['base']; glob: string; excludes: boolean } {
  const excludes = given.startsWith('!');
  const text = given.slice(excludes ? 1 : 0);
  const [start, base] = BASES.find(([each]) => each.test(text)) ?? [/^/, 'project' as const];
  return { base, excludes, glob: text.replace(start, '').replace(/(^|\/)(\*\*)?$/, '') };
}

export function compilePath(given: string): PathPattern {
  const { base, glob, excludes } = splitPath(given);
  const { base: fixed, isGlob } = picomatch.scan(glob);
  const body =
    glob === '' ? '.*' : picomatch.makeRe(glob, { dot: true, fastpaths: false, nonegate: true }).source.slice(1, -1);
  return {
    base,
    fixed: isGlob ? fixed : glob,
    hints: [...new Set(hintsOf(glob.toLowerCase()))],
    source: `${base === 'any' ? '(?:^|/)' : '^'}${body}(?:/|$)`,
    ...(excludes && { excludes }),
  };
}

function compileTest(given: unknown, pointer: Pointer, context: Compiling): ValueTest {
  if (!isRecord(given)) return { oneOf: Array.isArray(given) ? given : [given] };
  const { equals, oneOf, contains, glob, detects, ...rest } = given;
  for (const [key, value] of Object.entries(given)) {
    const wanted = /^(min|max|above|below|longerThan)$/.test(key)
      ? 'number'
      : { regex: 'string', exists: 'boolean' }[key];
    if (!VALUE_TESTS.includes(key))
      context.report([...pointer, key], `unknown test "${key}".${didYouMean(key, VALUE_TESTS)}`);
    else if (wanted && typeof value !== wanted) context.report([...pointer, key], `"${key}" must be a ${wanted}.`);
  }
  const detectors = listOf(detects).map(String);
  for (const name of detectors.filter((each) => !Object.hasOwn(DETECTORS, each)))
    context.report(
      [...pointer, 'detects'],
      `there is no detector "${name}".${didYouMean(name, Object.keys(DETECTORS))}`,
    );
  try {
    if (typeof rest.regex === 'string') RE2JS.compile(rest.regex);
  } catch (error) {
    context.report(
      [...pointer, 'regex'],
      `${messageOf(error)}. Expressions run in linear time, so they have no look-around and no back-references.`,
    );
  }
  return {
    ...rest,
    ...(('equals' in given || 'oneOf' in given) && { oneOf: 'equals' in given ? [equals] : listOf(oneOf) }),
    ...(contains !== undefined && { contains: listOf(contains).map(String) }),
    ...(detects !== undefined && { detects: detectors as DetectorName[] }),
    ...(glob !== undefined && { glob: listOf(glob).map(String) }),
  };
}

function compileArgs(given: unknown, path: readonly string[], pointer: Pointer, context: Compiling): Condition[] {
  // `{ gob: x }` is far more likely a slip than an argument of that name.
  const isTest = (key: string): boolean =>
    VALUE_TESTS.includes(key) || /^(gob|globs|regexp?|matches|contain|equal|eq|one_?of|gte?|lte?)$/i.test(key);
  if (!isRecord(given) || (path.length > 0 && Object.keys(given).some(isTest)))
    return [{ op: 'arg', path, test: compileTest(given, pointer, context) }];
  return Object.entries(given).flatMap(([key, value]) =>
    compileArgs(value, [...path, ...key.split('.')], [...pointer, key], context),
  );
}

function parseCommand(text: string, pointer: Pointer, context: Compiling): Command[] {
  const command = context.parseCommand(text);
  if (/^[“”‘’]|[“”‘’]$/.test(text))
    context.report(pointer, `${text} has curly quotes, which are part of the text. Use straight ones, or none.`);
  else if (/\w, \w/.test(text.replace(/'.*'|".*"/g, '')))
    context.report(pointer, `"${text}" reads as one command. Write a list in brackets: [${text}]`);
  if (!command)
    context.report(
      pointer,
      `"${text}" is not one simple command. Match each part of a pipeline or a list on its own, and a redirection with "write".`,
    );
  return command ? [command] : [];
}

function compileTemplate(given: unknown, pointer: Pointer, context: Compiling): Template[] {
  const { run: text, params = {} } = (isRecord(given) ? given : { run: given }) as {
    run: string;
    params?: Record<string, unknown>;
  };
  const tests = Object.entries(params).map(([name, test]) => {
    if (!text.includes(`{${name}}`)) context.report([...pointer, 'params', name], `the template has no {${name}}.`);
    const typed = test === 'integer' ? { regex: '^-?[0-9]+$' } : test;
    return [name, compileTest(typed, [...pointer, 'params', name], context)];
  });
  return parseCommand(text, pointer, context).map(({ argv }) => ({
    text,
    words: argv,
    params: Object.fromEntries(tests),
  }));
}

const single = (op: 'all' | 'any', of: readonly Condition[]): Condition =>
  of.length === 1 && of[0] ? of[0] : { op, of };

function compileKey(key: string, value: unknown, tight: boolean, pointer: Pointer, context: Compiling): Condition {
  const each = (inner: boolean): Condition[] =>
    ([value].flat() as When[]).map((when, index) =>
      compileWhen(when, inner, Array.isArray(value) ? [...pointer, index] : pointer, context),
    );
  if (key === 'all' || key === 'any') return single(key, each(tight));
  if (key === 'not') return { op: 'not', of: single('any', each(!tight)) };
  if (key === 'sends' || key === 'result') return { op: 'content', key, test: compileTest(value, pointer, context) };
  if (key === 'args') return single('all', compileArgs(value, [], pointer, context));
  if (key === 'template')
    return {
      op: 'template',
      templates: listOf(value).flatMap((item, index) => compileTemplate(item, [...pointer, index], context)),
    };
  const type = KEYS[key]?.type;
  if (type === 'flag') return { op: 'flag', key, value: value === true };
  const items = listOf(value as string).flatMap((item, index) =>
    /^\$[a-z][\w.-]*$/.test(item) ? context.list(item.slice(1), tight, [...pointer, index]) : item,
  );
  if (type === 'path') return { op: 'path', key: key as 'path', patterns: items.map(compilePath) };
  if (type === 'command') {
    return {
      op: 'command',
      patterns: items
        .flatMap((item) => parseCommand(item, pointer, context))
        .map(({ argv: _, ...pattern }): CommandPattern => pattern),
    };
  }
  const mistaken = key === 'host' && items.find((item) => /\/|^[^:]*:\d+$/.test(item));
  if (mistaken)
    context.report(
      pointer,
      `"${mistaken}" is not a host. Leave out the scheme, the port and the path; "urlPath" matches a path.`,
    );
  return {
    op: 'text',
    key,
    patterns: key === 'urlPath' || key === 'branch' ? items : items.map((item) => item.toLowerCase()),
  };
}

/** Cheap tests first, so that most rules are ruled out without looking at a path. */
const cost = ({ op }: Condition): number => ['flag', 'text', 'command', 'arg'].indexOf(op) >>> 0;

export const compileWhen = (when: When, tight: boolean, pointer: Pointer, context: Compiling): Condition =>
  single(
    'all',
    Object.entries(when)
      .map(([key, value]) => compileKey(key, value, tight, [...pointer, key], context))
      .sort((a, b) => cost(a) - cost(b)),
  );
