import { hasPassword, isSecretName } from '../../model/secret-names.ts';
import { isKnown } from '../../model/text.ts';
import { secretVariables } from '../programs/vaults.ts';
import type { Assignment } from './parse.ts';
import { assign, type Frame, isOn, type Outcome, type State } from './state.ts';
import { lookup } from './variables.ts';
import type { Expander } from './words.ts';

/** A secret that a sourced file assigns becomes a hole: it can be followed, and it cannot end up in a message. */
function concealed({ inScript, analysis, scripts }: Frame, name: string, value: string): string {
  const isSecret = inScript && isKnown(value) && value.length >= 8 && (isSecretName(name) || hasPassword(value));
  if (!isSecret || (!analysis.setting.isSecret(scripts?.at(-1) ?? '') && /[\s/]/.test(value) && !hasPassword(value)))
    return value;
  return analysis.holes.add({
    label: `$${name}`,
    origins: [{ kind: 'variable', name, value, secret: true }],
    text: () => value,
  });
}

/** Exports the `NAME=value` lines of a file. */
export function withEnvFile(frame: Frame, state: State, path: string): State {
  const lines = [...(frame.analysis.disk.text(path) ?? '').matchAll(/^(?:export )?(\w+)=["']?([^\s"']*)/gm)];
  return lines.reduce(
    (each, [, name = '', value = '']) =>
      assign(each, name, [concealed({ ...frame, inScript: true }, name, value)], true),
    state,
  );
}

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
  if (!frame.analysis.holes.origins(given.join('')).some((origin) => origin.kind === 'variable'))
    frame.analysis.assigned.add(name);
  if (index) {
    const subscript = expander.subscript(index);
    const position = /^\d+$/.test(subscript) ? Math.min(Number(subscript), old.length) : old.length;
    items = (expander.state.variables.has(name) ? old : []).toSpliced(position, 1, ...given);
  } else if (append) {
    items = value.type === 'Word' ? [(old[0] ?? '') + given.join(''), ...old.slice(1)] : [...old, ...given];
  }
  expander.state = assign(
    expander.state,
    name,
    items.map((item) => concealed(frame, name, item)),
    isOn(expander.state, 'allexport') || exported,
  );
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

  const names = args.filter((each) => !/^[-+]/.test(each));
  if (assignments.length + names.length === 0 && !/[fF]/.test(flags))
    frame.out(secretVariables({ frame, state: expander.state }, builtin === 'export'));
  else if (flags.includes('p')) frame.out(names.map((name) => lookup(frame, expander.state, name)).join());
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
  // `export $(grep -v '^#' .env | xargs)` is how many people load such a file.
  for (const origin of frame.analysis.holes.origins(names.filter((each) => !each.includes('=')).join(''))) {
    if (origin.kind === 'file') expander.state = withEnvFile(frame, expander.state, origin.read.path ?? '');
  }
  for (const arg of names) {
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
