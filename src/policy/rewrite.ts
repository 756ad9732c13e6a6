import quote from 'shell-quote/quote';
import type { Edit } from '../model/decision.ts';
import type { Arguments } from '../model/event.ts';
import type { Places } from '../model/facts.ts';
import type { Command, Intent, Span } from '../model/intent.ts';
import { isRecord } from '../model/text.ts';
import { matchesCommand } from './commands.ts';
import type { Rule } from './compiled.ts';
import { listOf } from './document.ts';
import { leavesOf, type Subject } from './match.ts';
import { numberOf, placesAt, valuesAt } from './values.ts';

type Splice = readonly [Span | undefined, string];

/** The command that a rule is about, and the word of it after which a new option belongs. */
function target(rule: Rule, { commands }: Intent): { command: Command; anchor: number } | undefined {
  const patterns = leavesOf(rule.when).flatMap(({ leaf, negated }) =>
    leaf.op === 'command' && !negated ? leaf.patterns : [],
  );
  for (const command of commands.toReversed()) {
    const pattern = patterns.find((each) => matchesCommand(each, command, true));
    if (patterns.length > 0 && !pattern) continue;
    const named = [
      ...command.operands.slice(0, command.subcommands ?? 0),
      ...(pattern?.operands.slice(pattern.subcommands ?? 0) ?? []),
    ];
    const end = command.argv.includes('--') ? command.argv.indexOf('--') : command.argv.length;
    const anchor = named.reduce((at, { text }) => Math.max(at, command.argv.slice(0, end).indexOf(text, at + 1)), 0);
    return { command, anchor };
  }
  return undefined;
}

/** Gives an option the value that `wanted` makes of the present one. Undefined leaves it alone. */
function setOption(
  { argv, spans }: Command,
  anchor: number,
  name: string,
  wanted: (now: string | undefined) => string | undefined,
): Splice[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const places = argv
    .slice(0, end)
    .flatMap((word, index) => (word === name || word.startsWith(`${name}=`) ? index : []));
  const after = spans?.[anchor]?.[1];
  if (places.length === 0) {
    const value = wanted(undefined);
    const words =
      value === ''
        ? quote([name])
        : name.startsWith('--')
          ? `${quote([name])}=${quote([value ?? ''])}`
          : quote([name, value ?? '']);
    return value === undefined ? [] : [[after === undefined ? undefined : [after, after], ` ${words}`]];
  }
  return places.flatMap((index): Splice[] => {
    const attached = argv[index] !== name;
    const separate = !attached && wanted(undefined) !== '' && !/^(-\D|$)/.test(argv[index + 1] ?? '');
    const now = attached ? argv[index]?.slice(name.length + 1) : separate ? argv[index + 1] : '';
    const value = wanted(now);
    if (value === undefined || value === now) return [];
    return [
      separate
        ? [spans?.[index + 1], quote([value])]
        : [spans?.[index], quote([name]) + (value && `=${quote([value])}`)],
    ];
  });
}

/** Puts `interlock run` before the outermost command. It names the project, since the model chooses the directory. */
function confining({ commands: [outermost] }: Intent, { state, project }: Places): Splice[] {
  const { argv = [], program, spans = [] } = outermost ?? {};
  const words = [`${state}/bin/interlock`, 'run', '--project', project ?? '/', '--'];
  if (words.every((word, at) => argv[at] === word)) return [];
  const own = program === 'interlock' && argv[1] === 'run' ? argv.indexOf('--') + 1 : 0;
  const [start, end] = [spans[0]?.[0], spans[own]?.[0]];
  return [[start === undefined || end === undefined ? undefined : [start, end], `${quote(words)} `]];
}

/** What a rewrite rule changes: nothing when the call already is as the rule wants, undefined when it cannot be changed. */
export function editFor(
  rule: Rule,
  intent: Intent,
  { args, places }: Pick<Subject, 'args' | 'places'>,
): Edit | undefined {
  const { set = {}, cap = {}, addFlag } = rule.rewrite ?? {};
  const fields: [string[], unknown][] = [];
  const splices: Splice[] = rule.rewrite?.sandbox ? confining(intent, places) : [];
  const found = target(rule, intent);
  const option = (name: string, wanted: (now: string | undefined) => string | undefined): void => {
    if (found) splices.push(...setOption(found.command, found.anchor, name, wanted));
  };
  for (const [name = '', value = ''] of listOf(addFlag).map((flag) => flag.split(/=(.*)/s))) option(name, () => value);
  for (const [key, value] of Object.entries(set)) {
    if (key.startsWith('-')) option(key, () => String(value));
    else if (JSON.stringify(valuesAt(args, key.split('.'))) !== JSON.stringify([value].flat()))
      fields.push([key.split('.'), value]);
  }
  for (const [key, most] of Object.entries(cap)) {
    if (key.startsWith('-'))
      option(key, (now) => (now === undefined || numberOf(now) <= most ? undefined : String(most)));
    else
      for (const [path, value] of placesAt(args, key.split('.')))
        if (!(numberOf(value) <= most)) fields.push([path, most]);
  }
  return splices.every((splice): splice is readonly [Span, string] => splice[0] !== undefined)
    ? { fields, splices }
    : undefined;
}

function withField(value: unknown, [key, ...rest]: readonly string[], replacement: unknown): unknown {
  if (key === undefined) return replacement;
  if (Array.isArray(value))
    return value.map((item, index) =>
      /^\d+$/.test(key)
        ? index === Number(key)
          ? withField(item, rest, replacement)
          : item
        : withField(item, [key, ...rest], replacement),
    );
  const record = isRecord(value) ? value : {};
  return { ...record, [key]: withField(record[key], rest, replacement) };
}

/** Of edits that overlap, the first is made. The rest come up again when the result is judged. */
export function applyEdits(args: Arguments, edits: readonly Edit[]): Arguments {
  let result = edits
    .flatMap(({ fields }) => fields)
    .reduce((each, [path, value]) => withField(each, path, value) as Arguments, args);
  let taken = Number.POSITIVE_INFINITY;
  for (const [[start, end], text] of edits.flatMap(({ splices }) => splices).sort(([a], [b]) => b[0] - a[0])) {
    const command = String(result.command);
    if (end >= taken) continue;
    result = { ...result, command: command.slice(0, start) + text + command.slice(end) };
    taken = start;
  }
  return result;
}
