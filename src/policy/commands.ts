import type { Command, Operand } from '../model/intent.ts';
import { isKnown } from '../model/text.ts';
import type { CommandPattern, Template } from './compiled.ts';
import { wildcard } from './patterns.ts';
import { distance } from './suggest.ts';
import { climbs, passes, type Testers } from './values.ts';

const plain = (word: string): string => word.replace(/^\.\/(?=.)|(?<=.)\/$/g, '');

/**
 * A pattern that stops calls matches when its words are among the command's. One that excuses calls is held closer:
 * `rm -r build` must not excuse `rm -r build ~/notes`.
 */
export function matchesCommand(pattern: CommandPattern, command: Command, tight: boolean): boolean {
  if (!wildcard(pattern.program, command.program)) return false;
  const fits = (wanted: string, text: string): boolean =>
    wanted === text || (wildcard(plain(wanted), plain(text)) && (tight || (isKnown(text) && !climbs(text))));
  // An option that is not known may have its value attached or as the next word.
  const hasValue = (name: string, wanted: string): boolean =>
    command.options.some(
      (option) => option.name === name && option.value !== undefined && fits(wanted, option.value),
    ) || command.operands.some(({ after, text }) => after === name && fits(wanted, text));
  const hasOptions = pattern.options.every(({ name, value }) =>
    value === undefined ? command.options.some((option) => option.name === name) : hasValue(name, value),
  );
  if (!hasOptions) return false;

  const isValue = ({ after, text }: Operand): boolean => after !== undefined && hasValue(after, text);
  const wanted = pattern.operands.filter((operand) => !isValue(operand)).map(({ text }) => text);
  const given = command.operands.filter(
    ({ after, text }) =>
      !pattern.operands.some((each) => each.after !== undefined && each.after === after && fits(each.text, text)),
  );
  const named = pattern.subcommands ?? 0;
  if (wanted.slice(0, named).some((word, index) => word !== given[index]?.text)) return false;
  if (tight) {
    let next = named;
    for (const { text } of given.slice(named)) if (next < wanted.length && fits(wanted[next] ?? '', text)) next++;
    return next >= wanted.length;
  }
  const open = pattern.subcommands === undefined || pattern.operands.length === named;
  const last = wanted.at(-1) ?? '';
  return (
    wanted.every((word, index) => given[index] && fits(word, given[index].text)) &&
    (open || given.slice(wanted.length).every(({ text }) => last.includes('*') && fits(last, text)))
  );
}

const PLAIN_VALUE = /^\w[\w./:@=,+-]*$/;

function fitsWord({ params }: Template, wanted: string, text: string, testers: Testers): boolean {
  const pieces = wanted.split(/\{(\w+)\}/);
  let rest = text;
  for (let index = 0; index < pieces.length; index += 2) {
    const [literal = '', name, next = ''] = pieces.slice(index, index + 3);
    if (!rest.startsWith(literal)) return false;
    rest = rest.slice(literal.length);
    if (name === undefined) break;
    const end = index + 3 === pieces.length ? rest.length - next.length : rest.indexOf(next, 1);
    const value = rest.slice(0, Math.max(end, 0));
    const test = params[name];
    // A parameter is never an option, unless its own test spells one out.
    const isOption = /^-\D/.test(value) && !test?.oneOf;
    if (isOption || !(test ? passes(test, value, testers, false) : PLAIN_VALUE.test(value) && !climbs(value)))
      return false;
    rest = rest.slice(value.length);
  }
  return rest === '';
}

export const matchesTemplate = (template: Template, { argv }: Command, testers: Testers): boolean =>
  argv.length === template.words.length &&
  template.words.every((word, index) => fitsWord(template, word, argv[index] ?? '', testers));

/** The template that takes the fewest changes of a word to reach, with what its parameters may be. */
export function nearestTemplate(
  templates: readonly Template[],
  { argv }: Command,
  testers: Testers,
): string | undefined {
  const cost = (template: Template): number =>
    distance(template.words, argv.slice(0, 100), (word, text) => fitsWord(template, word, text, testers));
  const [nearest] = templates.toSorted((a, b) => cost(a) - cost(b));
  const spell = ([key, value]: [string, unknown]): string =>
    `${key === 'oneOf' ? 'one of' : key} ${[value].flat().join(', ')}`;
  const params = Object.entries(nearest?.params ?? {}).map(
    ([name, test]) => `${name}: ${Object.entries(test).map(spell).join(', ')}`,
  );
  return (
    nearest &&
    `The nearest allowed command is \`${nearest.text}\`${params.length > 0 ? ` (${params.join('; ')})` : ''}.`
  );
}
