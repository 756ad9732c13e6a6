import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BIN, Machine } from '../support/machine.js';

const OWN_MOUNTS = ['--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...OWN_MOUNTS, 'true']).status === 0;

test.for([
  ['full', 'cat /dev/zero > "$state/filler" || true', 'rm "$state/filler"', 'ENOSPC'],
  ['read-only', 'mount -o remount,ro "$state"', 'mount -o remount,rw "$state"', 'EROFS'],
])('on a disk that is really %s, calls are decided and doctor says why', ([, damage, repair, code], { skip }) => {
  skip(!canMount, 'this kernel gives no mount namespace');
  const machine = new Machine();
  for (const [name, command] of Object.entries({ wipe: 'rm -rf ~', loss: 'rm notes/ideas.md', list: 'ls' }))
    machine.write({ [`../${name}`]: JSON.stringify(machine.payload(command)) });
  const script = `
    state=$HOME/.interlock
    mkdir "$state"; mount -t tmpfs -o size=32m,mode=700 tmpfs "$state"
    "$0" "$1" install-hook --for claude-code
    hook() { "$state/bin/interlock-hook" --host claude-code < ~/$1 > ~/$2 || [ $1 = wipe ]; }
    hook list before
    ${damage}
    for name in wipe loss list; do hook $name $name.out; done
    "$0" "$1" doctor > ~/doctor || true
    ${repair}
    hook loss after
    "$0" "$1" verify`;
  const run = spawnSync(
    'unshare',
    [...OWN_MOUNTS, 'sh', '-ec', script, process.execPath, BIN],
    machine.spawnOptions({}),
  );
  expect(run.status, String(run.stderr)).toBe(0);
  const answers = ['wipe', 'loss', 'list'].map((name) => JSON.parse(machine.read(`../${name}.out`)));
  expect(answers.map((each) => each.hookSpecificOutput?.permissionDecision)).toEqual(['deny', 'ask', undefined]);
  for (const { systemMessage } of answers) expect(systemMessage).toContain(code);
  expect(machine.read('../doctor')).toMatch(new RegExp(`not writable: ${code}.*\\n +Fix: `));
  expect(machine.read('../after')).toBe('');
});
