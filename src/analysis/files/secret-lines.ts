import { hasPassword, isSecretName } from '../../model/secret-names.ts';
import { HOLES, isKnown } from '../../model/text.ts';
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

export const slice = ({ text, marks, setting }: Line, start: number, end?: number): Line => ({
  setting,
  text: text.slice(start, end),
  marks: marks.slice(start, end),
});

export const joined = (parts: readonly Line[]): Line => ({
  text: parts.map(({ text }) => text).join(''),
  marks: parts.map(({ marks }) => marks).join(''),
  setting: parts.find(({ setting }) => setting)?.setting,
});

function marked(text: string): Line {
  const [, head = '', name, value = ''] = SETTING.exec(text) ?? [];
  const secretFrom = (start: number, end = text.length): Line => ({
    text,
    setting: name && value ? { name, value: value.trim().replace(/^(["'])(.*)\1$/, '$2') } : undefined,
    marks: (PLAIN.repeat(start) + SECRET.repeat(end - start)).padEnd(text.length, PLAIN),
  });
  // The last line of a key in base64 can end in `=` too.
  if (name === undefined || (value === '' && /[a-z]/.test(name)))
    return FRAMING.test(text) ? plain(text) : secretFrom(0);
  if (hasPassword(value)) return secretFrom(text.indexOf(':', text.indexOf('://') + 3) + 1, text.lastIndexOf('@'));
  const looksRandom = /[A-Za-z\d]{24}/.test(value) && !/_ID$|PUBLI|ANON|SHA|HASH|ADDRESS/i.test(name);
  return isSecretName(name) || looksRandom ? secretFrom(head.length + harmlessStart(value)) : plain(text);
}

/** Undefined for a file whose text is not known, or is too long to go over. */
export function markSecrets(text: string | undefined): Line[] | undefined {
  if (text === undefined || !isKnown(text)) return undefined;
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/, MOST_LINES + 1);
  return lines.length > MOST_LINES ? undefined : lines.map(marked);
}

/** The value of a secret variable, marked as it would be in a file. */
export const markValue = (name: string, value: string): Line[] | undefined =>
  value.includes('\n') ? undefined : [slice(marked(`${name}=${value}`), name.length + 1)];

/** What a filter makes of lines. Undefined when that is not worked out. */
export type Edit = (lines: readonly Line[]) => readonly Line[] | undefined;

/** What a filter prints when `text` is from a secret file. It still counts as that file only if a secret is left in it. */
export function edited(
  { analysis: { holes } }: Scope,
  text: string,
  edit: Edit,
  origins: readonly Origin[] = [],
): string | undefined {
  const hole = holes.whole(text);
  const before = hole?.secretLines?.();
  const after = before && edit(before);
  if (!hole || !after) return undefined;
  const left = after.filter(({ marks }) => marks.includes(SECRET));
  const settings = left.flatMap(({ setting }) => setting ?? []);
  const narrowed = (origin: Origin): Origin =>
    origin.kind === 'file' && origin.read.zone === 'project' && settings.length === left.length
      ? { ...origin, settings }
      : origin;
  const [only] = after;
  return holes.add({
    label: `a part of ${hole.label}`,
    origins: [...(left.length > 0 ? (hole.origins ?? []).map(narrowed) : []), ...origins],
    // A plain setting's value may be the address that a secret is then sent to.
    text: () =>
      after.length === 1 && only && !only.setting && /^https?:\/\/[\w.:/-]+$/.test(only.text) && left.length === 0
        ? only.text
        : undefined,
    secretLines: () => after,
  });
}

/** Whether some of a text is lines of a secret file. */
export const hasSecretLines = ({ analysis }: Scope, text: string): boolean =>
  analysis.holes.in(text).some((hole) => hole.secretLines?.());

/** As `edited`, for a filter that takes each line by itself, and text that may be from several files. */
export function editedEach(scope: Scope, text: string, edit: Edit, origins?: readonly Origin[]): string | undefined {
  const { holes } = scope.analysis;
  if (text.replace(HOLES, '').trim() !== '' || !hasSecretLines(scope, text)) return undefined;
  return text.replace(
    HOLES,
    (each) => edited(scope, each, edit, origins) ?? holes.derive(holes.spell(each), each, { origins }),
  );
}
