// Compares the two shell parsers on files of {"command": …} lines. Nothing is run: bash is only asked to parse.
//
//   node scripts/compare-parsers.mjs FILE…

import { spawnSync } from 'node:child_process';
import bashParser from 'bash-parser';
import { forEachChild, parse } from 'unbash';
import { commandsIn } from './bench/commands.mjs';

/** An error inside a substitution is not on the root. */
function hasErrors(node) {
  let found = Boolean(node.errors?.length);
  forEachChild(node, (child) => {
    found ||= hasErrors(child);
  });
  return found;
}

const PARSERS = { unbash: (text) => !hasErrors(parse(text)), 'bash-parser': (text) => Boolean(bashParser(text)) };

const all = commandsIn(process.argv.slice(2));
const valid = all.filter((input) => spawnSync('bash', ['-n'], { input }).status === 0);
console.log(`bash -n accepts ${valid.length} of ${all.length} commands. Of those:`);
for (const [name, accepts] of Object.entries(PARSERS)) {
  const start = performance.now();
  const { length } = valid.filter((text) => {
    try {
      return accepts(text);
    } catch {
      return false;
    }
  });
  console.log(
    `${name.padEnd(12)} parses ${length} (${((100 * length) / valid.length).toFixed(1)}%) in ${((performance.now() - start) / 1000).toFixed(1)} s`,
  );
}
