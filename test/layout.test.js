import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/machine.js';

const CORE = ['analysis', 'policy', 'facts', 'state'];
const MAY_IMPORT = {
  model: [],
  ...Object.fromEntries([...CORE, 'hosts'].map((name) => [name, ['model']])),
  engine: [...CORE, 'model'],
};

const files = readdirSync(`${ROOT}src`, { recursive: true }).filter((name) => name.endsWith('.ts'));
const importsOf = (file) =>
  [...readFileSync(`${ROOT}src/${file}`, 'utf8').matchAll(/(?:from |require\()'([^']+)'/g)].map(([, path]) => path);

test.each(Object.entries(MAY_IMPORT))('%s imports only %j', (folder, allowed) => {
  const own = files.filter((file) => file.startsWith(`${folder}/`));
  const used = own.flatMap((file) =>
    importsOf(file).flatMap((path) => (path.endsWith('.ts') ? join(dirname(file), path).split('/')[0] : [])),
  );
  expect(own.length).toBeGreaterThan(0);
  expect(used.filter((each) => each !== folder && !allowed.includes(each))).toEqual([]);
});

test('analysis and policy do no I/O of their own', () => {
  const modules = files.filter((file) => /^(analysis|policy|model)\//.test(file)).flatMap(importsOf);
  expect(modules.filter((name) => /^node:(fs|child_process|net|http|os)/.test(name))).toEqual([]);
});
