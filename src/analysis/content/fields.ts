import { isSecretName, nameWords } from '../../model/secret-names.ts';
import { type Found, findFormats, looksRandom, looksSecret } from './formats.ts';
import { issuerOf } from './issuers.ts';

interface Field {
  readonly name: string;
  readonly value: string;
  readonly start: number;
}

/** `NAME=value`, `name: value` and `"name": "value"`: a line of .env, INI or YAML, or a member in JSON. */
const FIELD =
  /(?<![\w.$-])([A-Za-z_][\w.-]{0,80})\\?["']?[ \t]*[=:][ \t]*(?!\/\/)(?:\\?"([^"\n\\]{0,2000})\\?"|'([^'\n]{0,2000})'|([^\s"'`,;{[]{1,2000})(?=[ \t]*(?:#.*)?\r?$|\\n))/gm;

const HINT = /secret|passw|token|key|auth|credential|_pass|_pat\b/gi;

function fieldOf({ 0: whole, 1: name = '', 2: double, 3: single, 4: bare, index }: RegExpExecArray, offset = 0): Field {
  const value = double ?? single ?? bare ?? '';
  return { name, value, start: offset + index + whole.lastIndexOf(value) };
}

const fieldsIn = (text: string): Field[] => [...text.matchAll(FIELD)].map((match) => fieldOf(match));

/** The first field of a stretch of text whose value starts after `from`. */
function firstField(stretch: string, offset: number, from: number): Field | undefined {
  for (const match of stretch.matchAll(FIELD)) if (fieldOf(match, offset).start > from) return fieldOf(match, offset);
  return undefined;
}

const GENERIC =
  /^(next|public|vite|react|app|api|secret|key|token|password|pass|access|auth|client|private|url|uri|host|base|endpoint|server|hostname|domain)$/;

const stemOf = (name: string): string | undefined => nameWords(name).find((word) => !GENERIC.test(word));

function hostOf({ name, value }: Field): string | undefined {
  const inUrl = /^[a-z][\w+]*:\/\/(?:[^/@\s]*@)?([\w.-]+)/i.exec(value)?.[1];
  return (
    inUrl ?? (/(host(name)?|server|endpoint|domain)$/i.test(name) ? /^[\w-]+(\.[\w-]+)+/.exec(value)?.[0] : undefined)
  )?.toLowerCase();
}

/** The hosts that are set beside a secret: under the same name, as `VENDOR_URL` is for `VENDOR_API_KEY`, or with no name and close by. */
function hostsBeside(field: Field, places: readonly (Field & { host: string; stem: string | undefined })[]): string[] {
  const stem = stemOf(field.name);
  const named = places.filter((place) => stem !== undefined && place.stem === stem);
  if (named.length > 0 || issuerOf(field.name)) return named.map(({ host }) => host);
  const distance = (place: Field): number => Math.abs(place.start - field.start);
  const near = places.filter((place) => distance(place) < 300 && (stem === undefined || place.stem === undefined));
  return near
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, 1)
    .map(({ host }) => host);
}

/** Only the lines that name something like a secret are parsed, until one turns out to hold one. */
function candidates(text: string): Field[] {
  const fields: Field[] = [];
  const hint = new RegExp(HINT);
  for (let match = hint.exec(text); match; match = hint.exec(text)) {
    if (
      !/^[\w.-]{0,40}\\?["']?[ \t]*[=:][ \t]*\\?["']?[^\s"']{8}/.test(text.slice(hint.lastIndex, hint.lastIndex + 64))
    )
      continue;
    const start = Math.max(0, match.index - 80);
    const [rest = ''] = text.slice(match.index, match.index + 2200).split('\n', 1);
    const own = firstField(text.slice(start, match.index) + rest, start, match.index);
    if (own && own.start !== fields.at(-1)?.start) fields.push(own);
  }
  return fields;
}

/**
 * Every secret in a text: by its format, or by the name of its field. In a file that is known to hold secrets a name is
 * enough. Elsewhere the value must also look random, because code is full of fields named `token`.
 */
export function findSecrets(text: string, isSecretFile = false): Found[] {
  const formats = findFormats(text);
  const isSecret = ({ name, value }: Field): boolean =>
    isSecretName(name) &&
    looksSecret(value) &&
    !value.includes('://') &&
    (isSecretFile ||
      (value.length >= 16 && looksRandom(value) && !/[\s()]|^[a-z]+\.[a-z]/i.test(value.replace(/^\w+\.\w*\d.*/, ''))));
  const named = (isSecretFile ? fieldsIn(text) : candidates(text)).filter(isSecret);
  if (formats.length + named.length === 0) return [];

  const fields = text.length < 300_000 ? fieldsIn(text) : named;
  const places = fields.flatMap((field) => {
    const host = hostOf(field);
    return host ? { ...field, host, stem: stemOf(field.name) } : [];
  });
  const holders = new Set<number>();
  const described = formats.map((found) => {
    const field = fields.findLast(({ start }) => start <= found.start);
    if (!field || found.start >= field.start + field.value.length) return found;
    holders.add(field.start);
    return { ...found, name: field.name, hosts: found.hosts ?? hostsBeside(field, places) };
  });
  const others = named
    .filter(({ start }) => !holders.has(start))
    .map(
      (field): Found => ({
        start: field.start,
        end: field.start + field.value.length,
        label: 'secret',
        name: field.name,
        issuer: issuerOf(field.name),
        hosts: hostsBeside(field, places),
      }),
    );
  return [...described, ...others].sort((a, b) => a.start - b.start);
}
