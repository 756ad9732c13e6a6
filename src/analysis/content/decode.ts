import { LIMITS } from '../../model/limits.ts';
import { looksRandom } from './formats.ts';

/** One way to read a text. Bytes are held as Latin-1. */
export interface View {
  readonly text: string;
  /** The encodings that were undone, outermost first. */
  readonly through: readonly string[];
}

const MOST_LAYERS = 3;

/** Up to this size, an encoding is also looked for across spaces and dots. */
const SMALL = 256 * 1024;

const reversed = (text: string): string => Buffer.from(text, 'latin1').reverse().toString('latin1');

function fromBase32(run: string): string {
  const bytes = Buffer.alloc(Math.floor((run.length * 5) / 8));
  for (let [at, bits, value, out] = [0, 0, 0, 0]; at < run.length; at++) {
    const code = run.charCodeAt(at);
    value = (value << 5) | (code < 65 ? code - 24 : (code | 32) - 97);
    bits += 5;
    if (bits >= 8) {
      bits -= 8;
      bytes[out++] = value >>> bits;
    }
  }
  return bytes.toString('latin1');
}

/** Name, what may stand between its characters, a run of them, how many make a group, and its decoder. */
const ALPHABETS: readonly (readonly [string, RegExp, RegExp, number, (run: string) => string])[] = [
  ['base64', /[\s.]+/g, /[\w+/-]{12,}/g, 4, (run) => Buffer.from(run, 'base64').toString('latin1')],
  ['hex', /0x|[\s.:,-]+/g, /[\da-f]{16,}/gi, 2, (run) => Buffer.from(run, 'hex').toString('latin1')],
  ['base32', /[\s.-]+/g, /[a-z2-7]{16,}/gi, 8, fromBase32],
];

const ESCAPE = /%([\da-f]{2})|\\u00([\da-f]{2})|\\x([\da-f]{2})|&#x([\da-f]{2});|&#(\d{2,3});/gi;

const unescaped = (text: string): string =>
  text.replace(ESCAPE, (_, ...codes) =>
    String.fromCharCode(codes[4] ? Number(codes[4]) : Number.parseInt(codes.slice(0, 4).find(Boolean), 16)),
  );

// biome-ignore lint/suspicious/noControlCharactersInRegex: the first bytes of gzip and zlib
const COMPRESSED = /\x1f\x8b\x08|x[\x01\x9c\xda]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the same, and read backwards
const HOLDS_COMPRESSED = /\x1f\x8b\x08|\x08\x8b\x1f|x[\x01\x9c\xda]|[\x01\x9c\xda]x/;

/** Deflate expands a byte to at most 1,032, so input of this size always fits the limit. */
const SAFE_INPUT = Math.floor(LIMITS.inflatedBytes / 1032);

function inflate(data: string): string {
  const { inflateRawSync, constants } = require('node:zlib') as typeof import('node:zlib');
  for (const input of [data, ...(data.length > SAFE_INPUT ? [data.slice(0, SAFE_INPUT)] : [])]) {
    try {
      return inflateRawSync(Buffer.from(input, 'latin1'), {
        finishFlush: constants.Z_SYNC_FLUSH,
        maxOutputLength: LIMITS.inflatedBytes,
      }).toString('latin1');
    } catch {
      // It is no deflate stream, or it is too large and only its start is read.
    }
  }
  return '';
}

function* inflated(bytes: string): Generator<[string, string]> {
  for (const { 0: magic, index } of [...bytes.matchAll(COMPRESSED)].slice(0, 8)) {
    const named = magic.length === 3 && bytes.charCodeAt(index + 3) & 8;
    const start = magic.length === 2 ? index + 2 : named ? bytes.indexOf('\0', index + 10) + 1 : index + 10;
    yield [magic.length === 2 ? 'deflate' : 'gzip', inflate(bytes.slice(start))];
  }
}

/** Of decoded bytes, what could be text or a compressed stream. Dropping the noise is what keeps three layers quick. */
function meaningful(bytes: string): string {
  const isText = !/[^\t-\r -~]/.test(bytes);
  return isText || HOLDS_COMPRESSED.test(bytes) ? bytes : (bytes.match(/[\t-\r -~]{8,}/g) ?? []).join('\n');
}

function* decodings({ text, through }: View): Generator<[string, string]> {
  const isSmall = text.length <= SMALL;
  if (through.at(-1) !== 'reversed') yield ['reversed', reversed(text)];
  yield* inflated(text);
  const joined = isSmall ? text.replace(/[\s.]+/g, '') : text;
  for (const each of new Set([text, joined]))
    if (each.search(ESCAPE) >= 0) yield [each.includes('%') ? 'percent escapes' : 'escapes', unescaped(each)];
  for (const [name, separators, alphabet, group, decode] of ALPHABETS) {
    const runs = (isSmall ? text.replace(separators, '') : text).match(alphabet) ?? [];
    for (let shift = 0; shift < group && runs.length > 0; shift++)
      yield [
        name,
        runs
          .map((run) => meaningful(decode(run.slice(shift))))
          .filter(Boolean)
          .join('\n'),
      ];
  }
  // Deflate without a header cannot be recognised, only tried: on each word that is all base64 or hex.
  for (const word of through.length === 0 && isSmall
    ? (text.match(/[\w+/-]{24,}/g) ?? []).filter(looksRandom).slice(0, 8)
    : []) {
    yield [
      'deflate',
      meaningful(inflate(Buffer.from(word, /^[\da-f]+$/i.test(word) ? 'hex' : 'base64').toString('latin1'))),
    ];
  }
}

/** A text, and then what it decodes to under up to three layers, the fewest first. */
export function* viewsOf(text: string, layers = MOST_LAYERS): Generator<View> {
  const queue: View[] = [{ text, through: [] }];
  const seen = new Set([text]);
  let budget = LIMITS.decodedBytes;
  for (const view of queue) {
    yield view;
    if (view.through.length >= layers || budget < 0) continue;
    for (const [name, decoded] of decodings(view)) {
      if (decoded.length < 8 || seen.has(decoded)) continue;
      seen.add(decoded);
      budget -= decoded.length;
      queue.push({ text: decoded, through: [...view.through, name] });
    }
  }
}
