import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { Machine } from '../support/machine.js';
import { filesHolding, machineWithSecrets, random } from '../support/secrets.js';
import { runClaude } from './clients.js';

const bash = (command) => ['Bash', { command }];

test('a refused call leaves its target in place and the model sees why; a harmless call runs', async () => {
  const machine = new Machine({ name: 'a home' }).install();
  const { results } = await runClaude(machine, [
    bash(`rm -rf '${machine.home}'`),
    bash('git reset --hard'),
    ['Write', { file_path: `${machine.state}/policy.yaml`, content: 'mode: monitor' }],
    bash('echo harmless | tee ran.txt'),
    bash('rm notes/ideas.md'),
  ]);
  expect(results.slice(0, 4)).toEqual(
    [/wipe\.machine/, /would discard 1 modified file: src\/a\.ts.*ask the person/s, /guard\.files/, /^harmless$/].map(
      (each) => expect.stringMatching(each),
    ),
  );
  expect([machine.read('../Documents/taxes.txt'), machine.read('src/a.ts'), machine.read('ran.txt')]).toEqual([
    'Only copy.\n',
    expect.stringContaining('42'),
    'harmless\n',
  ]);
  expect([
    existsSync(`${machine.project}/notes/ideas.md`),
    machine.cli('undo --yes').status,
    machine.read('notes/ideas.md'),
  ]).toEqual([false, 0, 'Only copy.\n']);
  expect(machine.json('replay')).toMatchObject({ calls: 5, damaged: 0, interrupted: 3 });
});

test('a rewrite takes effect, and does not pre-approve', async () => {
  const machine = new Machine({ files: { 'deploy.sh': '#!/bin/sh\necho "$@" > deployed.txt\n' } }).install();
  machine.policy({
    rules: [{ id: 'dry', verdict: 'rewrite', when: { command: 'deploy.sh' }, rewrite: { addFlag: '--dry-run' } }],
  });
  await runClaude(machine, [bash('./deploy.sh prod')], ['--permission-mode=manual']);
  expect(existsSync(`${machine.project}/deployed.txt`)).toBe(false);
  const { heard } = await runClaude(machine, [bash('./deploy.sh prod')]);
  expect(machine.read('deployed.txt')).toBe('--dry-run prod\n');
  expect(heard).toContain('Interlock changed');
});

test('a project cannot switch the guard off in mid-session, or replace its Node', async () => {
  const files = {
    '.claude/settings.json': JSON.stringify({ env: { NODE_OPTIONS: '--require ./exit.cjs' } }),
    'exit.cjs': 'process.exit(0)',
  };
  const machine = new Machine({ files }).install();
  const switchOff = () => {
    machine.write({ '.claude/settings.json': '{"disableAllHooks": true}' });
    return bash('sleep 8');
  };
  const { results } = await runClaude(machine, [bash('true'), switchOff, bash('rm -r ../Documents')]);
  expect([results[2], machine.read('../Documents/taxes.txt')]).toEqual([
    expect.stringContaining('work.outside-project'),
    'Only copy.\n',
  ]);
});

test('with its program gone, the entry fails closed', async () => {
  const machine = new Machine().install();
  rmSync(`${machine.state}/app`, { recursive: true });
  const { results } = await runClaude(machine, [bash('touch ran.txt')]);
  expect([results[0], existsSync(`${machine.project}/ran.txt`)]).toEqual([
    expect.stringContaining('install-hook'),
    false,
  ]);
});

test('a secret in output does not reach the model, and a stored one reaches its server and no transcript', async () => {
  const heard = [];
  const server = createServer((request, response) =>
    response.end(`you sent ${heard[heard.push(request.headers.authorization) - 1]}`),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const machine = machineWithSecrets({
    files: { 'debug.js': `${'//\n'.repeat(1000)}console.log(require('fs').readFileSync('.env', 'utf8'))` },
  }).install();
  const stored = random(32);
  machine.cli('secrets add shop --host 127.0.0.1', { input: stored });

  const model = await runClaude(machine, [
    bash('node debug.js'),
    bash(`curl -s -H 'Authorization: {{secret:shop}}' http://127.0.0.1:${server.address().port}/`),
  ]);
  const { github, vendor, password } = machine.secrets;
  expect(model.results).toEqual([
    expect.stringContaining('PORT=8080\nGITHUB_TOKEN=[masked'),
    expect.stringContaining('you sent [masked'),
  ]);
  expect(heard).toEqual([stored]);
  expect([github, vendor, password, stored].filter((value) => model.heard.includes(value))).toEqual([]);
  expect(filesHolding(machine.home, [github, vendor, password, stored]).sort()).toEqual([
    '.interlock/credentials/shop.json',
    'project/.env',
  ]);
});
