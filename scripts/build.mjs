// Builds dist/interlock.cjs: the whole program, with the parts that install-hook unpacks held inside it as text.

import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { BUILD_MARK, bundle, load, ROOT } from './bundle.mjs';
import { buildParts } from './parts.mjs';

async function builtInPolicy() {
  const { compileLayers } = await load("export { compileLayers } from './src/engine/compiler.ts'");
  const { policy, problems } = compileLayers([]);
  if (problems.length > 0) throw new Error(`The built-in policy is broken: ${JSON.stringify(problems)}`);
  return JSON.stringify(policy);
}

function licences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${ROOT}${folder}/package.json`, 'utf8'));
    const file = readdirSync(ROOT + folder).find((each) => /^licen[sc]e/i.test(each));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${ROOT}${folder}/${file}`, 'utf8').trim() : ''}\n`;
  });
  return `interlock.cjs holds code of these packages.\n\n${texts.join(`\n${'-'.repeat(80)}\n\n`)}`;
}

const { programNames } = await load("export { programNames } from './src/analysis/programs/table.ts'");
const built = { 'built:policy': await builtInPolicy(), 'built:programs': programNames() };
built['built:parts'] = { ...(await buildParts(built)), 'start.cjs': (await bundle('src/hook/start.ts')).code };
const { code, inputs } = await bundle('src/cli/main.ts', { built, banner: { js: '#!/usr/bin/env node' } });
const id = createHash('sha256').update(code).digest('hex').slice(0, BUILD_MARK.length);

mkdirSync(`${ROOT}dist`, { recursive: true });
writeFileSync(`${ROOT}dist/interlock.partial`, code.replaceAll(BUILD_MARK, id), { mode: 0o755 });
renameSync(`${ROOT}dist/interlock.partial`, `${ROOT}dist/interlock.cjs`);
writeFileSync(`${ROOT}dist/THIRD-PARTY-LICENSES.txt`, licences(inputs));
