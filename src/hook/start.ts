import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

// What the launcher starts. It loads the hook's parts through V8's code cache, which spares compiling them on every call.

const [flag, value] = process.argv.slice(2);
const loaded = new Map<string, { script: Script; exports: unknown }>();

function cacheOf(name: string): Buffer | undefined {
  try {
    return flag === '--warm' ? undefined : readFileSync(`${__dirname}/${name}.cache`);
  } catch {
    return undefined;
  }
}

function part(name: string): unknown {
  let module = loaded.get(name);
  if (!module) {
    const script = new Script(readFileSync(`${__dirname}/${name}.js`, 'latin1'), {
      filename: name,
      cachedData: cacheOf(name),
    });
    module = { script, exports: undefined };
    script.runInThisContext()(module, require, __dirname, part);
    loaded.set(name, module);
  }
  return module.exports;
}

const hook = part('core') as typeof import('./lean.ts');

if (flag === '--warm') {
  // V8 compiles a function when it is first called, and a cache costs by its size. So a part's cache is taken after
  // the first round of payloads that loads it: the parts of every call then hold only what common calls use.
  const cached = new Set<string>();
  const keepCaches = (): void => {
    for (const [name, { script }] of loaded)
      if (!cached.has(name)) writeFileSync(`${__dirname}/${name}.cache`, script.createCachedData());
    for (const name of loaded.keys()) cached.add(name);
  };
  for (const round of JSON.parse(value ?? '[]')) {
    for (const payload of round) hook.answer(Buffer.from(JSON.stringify(payload)), undefined);
    keepCaches();
  }
  for (const file of readdirSync(__dirname)) if (file.endsWith('.js')) part(file.slice(0, -'.js'.length));
  keepCaches();
} else if (flag === '--redeem') {
  hook.redeem(value ?? '');
} else {
  hook.main(flag === '--host' ? value : undefined);
}
