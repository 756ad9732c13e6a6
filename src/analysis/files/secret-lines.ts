import { hasPassword, isSecretName } from '../../model/secret-names.ts';
import type { Line, Origin } from '../holes.ts';
import type { Scope } from '../scope.ts';

// Filters are worked out on the lines of a secret file, to tell whether what they print still holds a secret.

const [PLAIN, SECRET] = [' ', '*'];
const MOST_LINES = 2_000;

/** The start of a key tells which one it is, and gives none of it away. */
const harmlessStart = (value: string): number => Math.min(8, Math.floor(value.length / 4));

const SETTING = /^(\s*(?:#\s*)?(?:export\s+)?([A-Za-z_][\w.-]{0,60})\s*=(?!=))(.*)$/s;
const FRAMING = /^\s*(\[[\w .-]*\]|-----[A-Z ]+-----|#(?!.*\S{16}).*|)\s*$/;

export const plain = (text: string): Line => ({ text, marks: PLAIN.repeat(text.length) });

export const slice = ({ text, marks }: Line, start: number, end?: number): Line => ({
  text: text.slice(start, end),
  marks: marks.slice(start, end),
});

export const joined = (parts: readonly Line[]): Line => ({
  text: parts.map(({ text }) => text).join(''),
  marks: parts.map(({ marks }) => marks).join(''),
});

function marked(text: string): Line {
  const secretFrom = (start: number, end = text.length): Line => ({
    text,
    marks: (PLAIN.repeat(start) + SECRET.repeat(end - start)).padEnd(text.length, PLAIN),
  });
  const [, head = '', name, value = ''] = SETTING.exec(text) ?? [];
  // The last line of a key in base64 can end in `=` too.
  if (name === undefined || (value === '' && /[a-z]/.test(name)))
    return FRAMING.test(text) ? plain(text) : secretFrom(0);
  if (hasPassword(value)) return secretFrom(text.indexOf(':', text.indexOf('://') + 3) + 1, text.lastIndexOf('@'));
  const looksRandom = /[A-Za-z\d]{24}/.test(value) && !/_ID$|PUBLI|ANON|SHA|HASH|ADDRESS/i.test(name);
  return isSecretName(name) || looksRandom ? secretFrom(head.length + harmlessStart(value)) : plain(text);
}

/** Undefined for a file that is too long to go over. */
export function markSecrets(text: string): Line[] | undefined {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/, MOST_LINES + 1);
  return lines.length > MOST_LINES ? undefined : lines.map(marked);
}

/** What a filter makes of lines. Undefined when that is not worked out. */
export type Edit = (lines: readonly Line[]) => readonly Line[] | undefined;

/** What a filter prints when `text` is from a secret file. It still counts as that file only if a secret is left in it. */
export function edited(
  { analysis: { holes } }: Scope,
  text: string,
  edit: Edit,
  origins?: readonly Origin[],
): string | undefined {
  const hole = holes.whole(text);
  const before = hole?.secretLines?.();
  const after = before && edit(before);
  if (!hole || !after) return undefined;
  const holdsSecret = after.some(({ marks }) => marks.includes(SECRET));
  return holes.derive(`a part of ${hole.label}`, holdsSecret ? text : '', { origins, secretLines: () => after });
}
