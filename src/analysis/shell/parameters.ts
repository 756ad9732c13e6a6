import { isKnown } from '../../model/text.ts';
import { patternSource } from './glob.ts';
import type { ParameterExpansionPart } from './parse.ts';
import { assign, type Value } from './state.ts';
import { isAbsent, lookup } from './variables.ts';
import type { Expander } from './words.ts';

const integer = (text: string): number | undefined =>
  /^\s*\(?-?\d+\)?\s*$/.test(text) ? Number(text.replace(/[()]/g, '')) : undefined;

function remove(value: string, operator: string, pattern: string): string {
  const matcher = new RegExp(`^${patternSource(pattern)}$`, 's');
  const cuts = Array.from({ length: value.length + 1 }, (_, index) => index);
  if (operator === '##' || operator === '%') cuts.reverse();
  const fromStart = operator.startsWith('#');
  const cut = cuts.find((at) => matcher.test(fromStart ? value.slice(0, at) : value.slice(at)));
  return cut === undefined ? value : fromStart ? value.slice(cut) : value.slice(0, cut);
}

function replace(value: string, operator: string, pattern: string, replacement: string): string {
  const source = `${operator === '/#' ? '^' : ''}${patternSource(pattern)}${operator === '/%' ? '$' : ''}`;
  return source === '' ? value : value.replace(new RegExp(source, operator === '//' ? 'gs' : 's'), () => replacement);
}

/** Expands `${…}` to its items: one for a scalar, several for `${array[@]}`. */
export function expandParameter(expander: Expander, part: ParameterExpansionPart): readonly string[] {
  const { frame } = expander;
  const { parameter, prefix, operation } = part;
  const index = part.index && expander.subscript(part.index);
  const whole = index === '@' || index === '*' || parameter === '@' || parameter === '*';
  const name = prefix === '!' && !whole ? (lookup(frame, expander.state, parameter)?.[0] ?? '') : parameter;
  const all = isKnown(name) ? lookup(frame, expander.state, name) : [name];
  const unresolved = (...from: string[]): string[] => [
    frame.analysis.holes.derive(part.text, [...(all ?? []), ...from].join('')),
  ];

  const position = index === undefined ? 0 : integer(index);
  if ((!whole && position === undefined) || (prefix === '!' && whole)) return unresolved();
  const item = all?.at(position ?? 0);
  const items: Value = whole ? all : item === undefined ? undefined : [item];
  const known = items?.every(isKnown) ?? true;
  if (prefix === '#')
    return known
      ? [String(whole ? (items?.length ?? 0) : (item?.length ?? 0))]
      : [frame.analysis.holes.add({ label: part.text })];

  switch (operation?.type) {
    case undefined:
      return items ?? [];
    case 'Default': {
      const operand = expander.text(operation.operand);
      const empty =
        !items ||
        isAbsent(frame, expander.state, name) ||
        (operation.operator.startsWith(':') && items.join('') === '');
      if (operation.operator.endsWith('?')) return items ?? [];
      if (operation.operator.endsWith('+'))
        return known ? (empty ? [] : [operand]) : [frame.analysis.holes.derive(part.text, operand)];
      if (!empty) return items;
      if (operation.operator.endsWith('=')) expander.state = assign(expander.state, name, [operand]);
      // The person's shell profile may set what the hook's environment lacks, but the default is the likely value.
      return [operand];
    }
    case 'Remove': {
      const pattern = expander.pattern(operation.operand);
      return known && isKnown(pattern)
        ? (items ?? []).map((each) => remove(each, operation.operator, pattern))
        : unresolved();
    }
    case 'Replace': {
      const [pattern, replacement] = [expander.pattern(operation.pattern), expander.text(operation.replacement)];
      return known && isKnown(pattern)
        ? (items ?? []).map((each) => replace(each, operation.operator, pattern, replacement))
        : unresolved(replacement);
    }
    case 'Slice': {
      const offset = integer(expander.subscript(operation.offset));
      const length = operation.length ? integer(expander.subscript(operation.length)) : Number.POSITIVE_INFINITY;
      // A few characters tell which key it is, and give none of it away.
      if (!known && !whole && ((length ?? 99) <= 8 || (offset !== undefined && offset < 0 && offset >= -8)))
        return [frame.analysis.holes.add({ label: part.text })];
      if (offset === undefined || length === undefined || (!known && !whole)) return unresolved();
      if (!whole) return [(item ?? '').slice(offset).slice(0, length)];
      return (part.index ? (items ?? []) : ['bash', ...(items ?? [])]).slice(offset).slice(0, length);
    }
    case 'CaseModification': {
      if (!known || operation.operand?.text) return unresolved();
      const convert = (text: string): string =>
        operation.operator.startsWith('^') ? text.toUpperCase() : text.toLowerCase();
      return (items ?? []).map((each) =>
        operation.operator.length === 2 ? convert(each) : convert(each.slice(0, 1)) + each.slice(1),
      );
    }
    case 'Transform':
    case 'Names':
    case 'Unknown':
      return unresolved();
  }
}
