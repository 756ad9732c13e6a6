// A secret, an encoded passage and a disguised word all have something that plain prose and code mostly lack: letters
// against digits, restless capitals, or characters beyond ASCII against letters. In a long text, only the surroundings
// of such places get the thorough checks.

const LONG_TEXT = 50_000;

/** It starts with one class, so that a small letter is ruled out by one test. */
const ODD =
  /[\dA-Z\u00c0-\uff5a](?:(?<=[A-Za-z]\d)|(?<=\d)[A-Za-z]|(?<=[a-z][A-Z])[a-z]?[A-Z]|(?<=[\u00c0-\u200f\u202a-\u202e\u2060-\u2064\ufeff-\uff5a\ud835\udb40]))/g;
const AROUND = 120;

export interface Excerpt {
  readonly text: string;
  /** Where a position in it stands in the whole. */
  place(at: number): number;
  words?: Excerpt;
}

type Stretch = [start: number, end: number];

function surroundings(text: string): Stretch[] {
  const stretches: Stretch[] = [];
  const odd = new RegExp(ODD);
  while (odd.test(text)) {
    const at = odd.lastIndex;
    const last = stretches.at(-1);
    if (last && at - AROUND <= last[1]) last[1] = at + 2 * AROUND;
    else stretches.push([Math.max(0, at - AROUND), at + 2 * AROUND]);
    odd.lastIndex += AROUND;
  }
  return stretches;
}

function joined(text: string, stretches: readonly Stretch[]): Excerpt {
  const place = (at: number): number => {
    let rest = at;
    for (const [start, end] of stretches) {
      if (rest <= end - start) return start + rest;
      rest -= end - start + 1;
    }
    return text.length;
  };
  return { text: stretches.map(([start, end]) => text.slice(start, end)).join('\n'), place };
}

let latest: [text: string, excerpt: Excerpt] | undefined;

/** A short text is its own excerpt. Several detectors ask for the same one, so the latest is kept. */
export function excerptOf(text: string): Excerpt {
  if (text.length <= LONG_TEXT) return { text, place: (at) => at };
  if (latest?.[0] !== text) latest = [text, joined(text, surroundings(text))];
  return latest[1];
}

/** Of a long text, the odd words alone. */
export function oddWordsOf(text: string): Excerpt {
  const outer = excerptOf(text);
  if (outer.text === text) return outer;
  outer.words ??= wordsOf(outer);
  return outer.words;
}

function wordsOf(outer: Excerpt): Excerpt {
  const words = [...outer.text.matchAll(/[^\s(),]{8,}/g)].filter(([word]) => word.search(ODD) >= 0);
  const inner = joined(
    outer.text,
    words.map(({ 0: word, index }) => [index, index + word.length]),
  );
  return { text: inner.text, place: (at) => outer.place(inner.place(at)) };
}

export const findIn = <T extends { readonly start: number; readonly end: number }>(
  { text, place }: Excerpt,
  find: (text: string) => T[],
): T[] => find(text).map((found) => ({ ...found, start: place(found.start), end: place(found.end) }));
