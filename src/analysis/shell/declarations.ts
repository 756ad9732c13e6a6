import { isKnown } from '../../model/text.ts';
import type { Assignment } from './parse.ts';
import { assign, type Frame, type Outcome } from './state.ts';
import { lookup } from './variables.ts';
import type { Expander } from './words.ts';

export function performAssignment(
  expander: Expander,
  { name, value, append, index }: Assignment,
  exported?: boolean,
): void {
  const { frame } = expander;
  const given =
    value.type === 'Word' ? [expander.text(value)] : value.elements.flatMap((word) => expander.fields(word));
  const old = append || index ? (lookup(frame, expander.state, name) ?? []) : [];
  let items = given;
  if (index) {
    const subscript = expander.subscript(index);
    const position = /^\d+$/.test(subscript) ? Math.min(Number(subscript), old.length) : old.length;
    items = (expander.state.variables.has(name) ? old : []).toSpliced(position, 1, ...given);
  } else if (append) {
    items = value.type === 'Word' ? [(old[0] ?? '') + given.join(''), ...old.slice(1)] : [...old, ...given];
  }
  expander.state = assign(expander.state, name, items, exported);
}

/** `export`, `declare`, `local` and their kind. */
export function declare(
  frame: Frame,
  expander: Expander,
  [builtin, ...args]: readonly string[],
  assignments: readonly Assignment[],
): Outcome {
  const flags = args.filter((arg) => arg.startsWith('-')).join('');
  const exported = builtin === 'export' || flags.includes('x') ? true : undefined;
  const local = builtin === 'export' || builtin === 'readonly' || flags.includes('g') ? undefined : frame.locals;

  for (const assignment of assignments) {
    performAssignment(expander, assignment, exported);
    local?.add(assignment.name);
    const value = lookup(frame, expander.state, assignment.name)?.join(' ') ?? '';
    if (/[aAi]/.test(flags) && assignment.value.type === 'Word') expander.arithmeticText(value);
    // A name reference: the value is the other variable's.
    if (flags.includes('n') && builtin !== 'export' && isKnown(value)) {
      expander.state = assign(expander.state, assignment.name, lookup(frame, expander.state, value));
    }
  }
  for (const arg of args.filter((each) => !/^[-+]/.test(each))) {
    const [, name, subscript, value] = /^([A-Za-z_]\w*)(\[.*?\])?(?:=(.*))?$/s.exec(arg) ?? [];
    if (!name) continue;
    expander.arithmeticText(subscript ?? '');
    local?.add(name);
    if (value !== undefined) expander.state = assign(expander.state, name, [value], exported);
    else if (exported) expander.state = assign(expander.state, name, lookup(frame, expander.state, name), true);
    else if (local) expander.state = assign(expander.state, name, undefined);
  }
  return { ok: expander.state };
}
