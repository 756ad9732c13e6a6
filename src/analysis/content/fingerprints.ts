// A secret is remembered as keyed hashes of each stretch of eight of its letters and digits, in lower case. So it is
// found again whatever its case, whatever stands between its characters, and also in part.

export const WINDOW = 8;

/** Hashes are looked up with their position in one number, which leaves this many positions. */
export const MOST_WINDOWS = 256;

export const normalise = (text: string): string => text.replace(/[^A-Za-z0-9]+/g, '').toLowerCase();

const rotate = (value: number, bits: number): number => (value << bits) | (value >>> (32 - bits));

/** The rounds of HalfSipHash-1-3, over two words. An HMAC for each position of a megabyte would take seconds. */
export function keyedHash(key: Int32Array, first: number, second: number): number {
  let a = key[0] as number;
  let b = key[1] as number;
  let c = a ^ 0x6c796765;
  let d = b ^ 0x74656462;
  for (let round = 0; round < 6; round++) {
    const word = round === 0 ? first : round === 1 ? second : round === 2 ? 8 << 24 : 0;
    d ^= word;
    if (round === 3) c ^= 0xff;
    a = (a + b) | 0;
    b = rotate(b, 5) ^ a;
    c = (c + d) | 0;
    d = rotate(d, 8) ^ c;
    a = (rotate(a, 16) + d) | 0;
    d = rotate(d, 7) ^ a;
    c = (c + b) | 0;
    b = rotate(b, 13) ^ c;
    c = rotate(c, 16);
    a ^= word;
  }
  return (b ^ d) >>> 0;
}

const wordAt = (text: string, at: number): number =>
  text.charCodeAt(at) |
  (text.charCodeAt(at + 1) << 8) |
  (text.charCodeAt(at + 2) << 16) |
  (text.charCodeAt(at + 3) << 24);

/** The hash of the window at a position of normalised text. */
export const hashAt = (key: Int32Array, text: string, at: number): number =>
  keyedHash(key, wordAt(text, at), wordAt(text, at + 4));

/** Sorted hashes, and beside each one its secret's number times `MOST_WINDOWS`, plus its position in that secret. */
export interface Index {
  readonly hashes: Uint32Array;
  readonly owners: Uint32Array;
}

export const EMPTY_INDEX: Index = { hashes: new Uint32Array(), owners: new Uint32Array() };

/** An index with more secrets in it. `renumber` gives each old secret's new number, or -1 to leave it out. */
export function extendIndex(
  key: Int32Array,
  old: Index,
  renumber: readonly number[],
  added: readonly (readonly [number, string])[],
): Index {
  const pairs = new BigUint64Array(old.hashes.length + added.length * MOST_WINDOWS);
  const halves = new Uint32Array(pairs.buffer);
  let count = 0;
  const add = (hash: number, secret: number, position: number): void => {
    halves[count * 2] = secret * MOST_WINDOWS + position;
    halves[count++ * 2 + 1] = hash;
  };
  old.owners.forEach((owner, at) => {
    const secret = renumber[Math.floor(owner / MOST_WINDOWS)] ?? -1;
    if (secret >= 0) add(old.hashes[at] ?? 0, secret, owner % MOST_WINDOWS);
  });
  for (const [secret, core] of added)
    for (let at = 0; at + WINDOW <= core.length; at++) add(hashAt(key, core, at), secret, at);
  pairs.subarray(0, count).sort();
  return {
    hashes: new Uint32Array(count).map((_, at) => halves[at * 2 + 1] ?? 0),
    owners: new Uint32Array(count).map((_, at) => halves[at * 2] ?? 0),
  };
}

/** A stretch of a text that is a stretch of a secret. Positions count letters and digits only. */
export interface Run {
  readonly secret: number;
  readonly inText: number;
  readonly inSecret: number;
  length: number;
}

function firstAtLeast(hashes: Uint32Array, hash: number): number {
  let [low, high] = [0, hashes.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((hashes[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In a long text only every so many positions are tried, until one is a hit. */
const LONG_TEXT = 4_000;
const STRIDE = 3;

export function findRuns(key: Int32Array, { hashes, owners }: Index, text: string): Run[] {
  const runs: Run[] = [];
  const latest = new Map<string, Run>();
  const stride = text.length > LONG_TEXT ? STRIDE : 1;
  let [denseFrom, denseUntil] = [0, -1];
  for (let at = 0; at + WINDOW <= text.length && hashes.length > 0; at += at < denseUntil ? 1 : stride) {
    const hash = hashAt(key, text, at);
    let entry = firstAtLeast(hashes, hash);
    if (hashes[entry] !== hash) continue;
    if (stride > 1 && at > denseUntil) {
      [denseFrom, denseUntil] = [Math.max(at - stride, denseUntil), at + 1];
      at = denseFrom;
      continue;
    }
    denseUntil = Math.max(denseUntil, at + 1);
    for (; hashes[entry] === hash; entry++) {
      const [secret, inSecret] = [Math.floor((owners[entry] ?? 0) / MOST_WINDOWS), (owners[entry] ?? 0) % MOST_WINDOWS];
      const run = latest.get(`${secret} ${at - inSecret}`);
      if (run && run.inText + run.length === at + WINDOW - 1) run.length++;
      else
        latest.set(
          `${secret} ${at - inSecret}`,
          runs[runs.push({ secret, inText: at, inSecret, length: WINDOW }) - 1] as Run,
        );
    }
  }
  return runs;
}

/** Where positions in the normalised text stand in the text itself. They must come in rising order. */
export function positionsIn(text: string): (position: number) => number {
  let [at, counted] = [-1, -1];
  return (position) => {
    while (counted < position && ++at < text.length) {
      const code = text.charCodeAt(at);
      if ((code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122)) counted++;
    }
    return at;
  };
}

const BLOCK = 3 * WINDOW;

const folded = (text: string, at: number): number =>
  Math.imul(Math.imul(wordAt(text, at), 0x9e3779b1) ^ wordAt(text, at + 4), 0x85ebca6b) ^ wordAt(text, at + 8);

/** Hashes of stretches of 24 letters and digits: each next one of a source, and every one of a text to look in. */
export function passageHashes(key: Int32Array, text: string, overlapping: boolean): number[] {
  const plain = normalise(text);
  const hashes: number[] = [];
  for (let at = 0; at + BLOCK <= plain.length; at += overlapping ? 1 : BLOCK) {
    hashes.push(keyedHash(key, folded(plain, at), folded(plain, at + BLOCK / 2)));
  }
  return hashes;
}
