// Measures how time grows with the input. It is no test, since a busy machine would fail it.
//
//   node test/fuzz/growth.mjs [NAME]              each shape, at the longest real command and at ten times that
//   node test/fuzz/growth.mjs --hunt SECONDS      repeats random parts of the seeds, and prints those that grow too fast

import { load } from '../../scripts/bundle.mjs';
import { FRAGMENTS, SEEDS } from './seeds.js';
import { SHAPES } from './shapes.js';

const { SUBJECTS, within } = await load("export * from './test/fuzz/subjects.js'");

const LONGEST = 15_230;
const PATIENCE_MS = 3_000;

/** Milliseconds of processor time, and the limit that ended it, if one did. */
function measure([subject, text]) {
  const start = process.cpuUsage();
  let note;
  try {
    note = within(PATIENCE_MS, () => SUBJECTS[subject](text)).intents?.find(({ action }) => action === 'limit')?.detail;
  } catch (error) {
    note = error.message.slice(0, 80);
  }
  const { user, system } = process.cpuUsage(start);
  return { ms: Math.round((user + system) / 1000), note: note ?? '' };
}

function tabulate(only = '') {
  for (const [name, shape] of Object.entries(SHAPES).filter(([each]) => new RegExp(only).test(each))) {
    measure(shape(LONGEST / 4));
    const [small, large] = [measure(shape(LONGEST)), measure(shape(LONGEST * 10))];
    console.log(name.padEnd(32), `${small.ms} ms`.padStart(8), `${large.ms} ms`.padStart(8), large.note);
  }
}

function hunt(seconds, only) {
  const below = (count) => Math.floor(Math.random() * count);
  const pick = (items) => items[below(items.length)];
  const subjects = only?.split(',') ?? Object.keys(SEEDS).flatMap((name) => Array(name === 'shell' ? 8 : 1).fill(name));
  let tried = 0;
  for (const end = Date.now() + seconds * 1000; Date.now() < end; tried++) {
    const subject = pick(subjects);
    const seed = pick(SEEDS[subject]);
    const at = below(seed.length + 1);
    const piece = pick([
      seed.slice(at, at + 1 + below(pick([2, 8, 40]))),
      pick(FRAGMENTS) + pick(['', pick(FRAGMENTS)]),
    ]);
    if (piece === '') continue;
    const grown = (length) => [subject, seed.slice(0, at) + piece.repeat(length / piece.length) + seed.slice(at)];
    const isSteep = (small, large) => large.ms > 8 * small.ms + 15;
    if (!isSteep(measure(grown(LONGEST / 8)), measure(grown(LONGEST / 2)))) continue;
    const [small, large] = [measure(grown(LONGEST / 2)), measure(grown(LONGEST * 2))];
    if (isSteep(small, large))
      console.log(subject, JSON.stringify([seed.slice(0, at), piece, seed.slice(at)]), small.ms, large.ms, large.note);
  }
  console.log(`${tried} inputs`);
}

const [first, ...rest] = process.argv.slice(2);
if (first === '--hunt') hunt(Number(rest[0]), rest[1]);
else tabulate(first);
