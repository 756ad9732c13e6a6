import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Machine } from '../support/machine.js';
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
