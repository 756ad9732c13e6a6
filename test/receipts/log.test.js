import { expect, test } from 'vitest';
import { Machine } from '../support/machine.js';

const machine = new Machine().install();
const ODD = '\x9b2J\u202e\u{e0041}';
machine.call(`rm notes/ideas.md '${ODD}'`);

test.each(['Etc/GMT-14', 'Etc/GMT+12'])('a day is the whole of the day that the log shows, in %s', (TZ) => {
  const shown = machine.cli('log', { env: { TZ } }).stdout;
  const day = shown.slice(0, 10);
  expect(machine.cli(`log --since ${day} --until ${day}`, { env: { TZ } })).toMatchObject({
    stdout: shown,
    stderr: '',
  });
});

test('JSON output holds no character that steers a terminal, and parses to the same text', () => {
  const { stdout } = machine.cli(['explain', '--json', `rm '${ODD}'`]);
  expect(stdout).not.toMatch(/[\x9b\p{Cf}]/u);
  expect(JSON.stringify(JSON.parse(stdout))).toContain(ODD);
});
