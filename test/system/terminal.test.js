import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { Machine, scratchFolder } from '../support/machine.js';
import { CLAUDE, CODEX, claudeEnv, codexEnv, codexFlags, trustInCodex } from './clients.js';
import { scriptedModel } from './model.js';

/** Starts a client in a tmux server of its own, and gives the text on its screen. */
function onScreen(machine, env, argv) {
  const socket = `${scratchFolder()}/tmux`;
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', socket, ...args], {
      cwd: machine.project,
      env: { ...env, TERM: 'xterm', LANG: 'C.UTF-8' },
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', '200', '-y', '80', ...argv);
  onTestFinished(() => tmux('kill-server'));
  return expect.poll(() => tmux('capture-pane', '-p', '-J', '-S', '-200').replace(/\s+/g, ' '), {
    timeout: 60_000,
    interval: 300,
  });
}

const untrustedPolicy = { files: { '.interlock/policy.yaml': 'version: 1\n' } };

test('in Claude Code the person sees the notice, and is asked with the reason', async () => {
  const machine = new Machine(untrustedPolicy).install();
  machine.write(
    {
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [machine.project]: { hasTrustDialogAccepted: true } },
      }),
    },
    machine.home,
  );
  const model = await scriptedModel([['Bash', { command: 'git reset --hard' }]]);
  onTestFinished(model.close);
  await onScreen(machine, claudeEnv(machine, model), [CLAUDE, 'Begin.', '--allowedTools=Bash']).toMatch(
    /interlock trust add.*would discard 1 modified file.*Do you want to proceed/,
  );
});

test('in Codex the person sees the notice', async () => {
  const machine = new Machine(untrustedPolicy).install('codex');
  await trustInCodex(machine);
  const model = await scriptedModel([['exec_command', { cmd: 'git reset --hard' }]]);
  onTestFinished(model.close);
  await onScreen(machine, codexEnv(machine), [CODEX, ...codexFlags(model, 'scripted'), 'Begin.']).toMatch(
    /interlock trust add.*would discard 1 modified file/,
  );
});
