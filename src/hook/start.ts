import { readFileSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

// What the launcher starts. It loads the lean hook through V8's code cache, which spares compiling it on every call.

const cacheFile = `${__dirname}/hook.cache`;
const [flag, value] = process.argv.slice(2);

function cachedData(): Buffer | undefined {
  try {
    return flag === '--warm' ? undefined : readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

const script = new Script(readFileSync(`${__dirname}/hook.js`, 'latin1'), {
  filename: 'hook.js',
  cachedData: cachedData(),
});
const loaded = { exports: {} as typeof import('./lean.ts') };
script.runInThisContext()(loaded, require, __dirname);

if (flag === '--warm') {
  // V8 compiles a function when it is first called, so the cache is taken after a round of typical payloads.
  for (const payload of JSON.parse(value ?? '[]'))
    loaded.exports.answer(Buffer.from(JSON.stringify(payload)), undefined);
  writeFileSync(cacheFile, script.createCachedData());
} else {
  loaded.exports.main(flag === '--host' ? value : undefined);
}
