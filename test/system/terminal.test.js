import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { Machine, scratchFolder } from '../support/machine.js';
import { CLAUDE, CODEX, claudeEnv, codexEnv, codexFlags, trustInCodex } from './clients.js';
import { scriptedModel } from './model.js';

/** Starts a program in a tmux server of its own, types any keys, and gives the text on its screen. */
function onScreen(machine, env, argv, keys = []) {
  const socket = `${scratchFolder()}/tmux`;
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', socket, ...args], {
      cwd: machine.project,
      env: { ...env, TERM: 'xterm', LANG: 'C.UTF-8' },
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', '200', '-y', '80', ...argv);
  onTestFinished(() => tmux('kill-server'));
  if (keys.length > 0) tmux('send-keys', ...keys);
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

test.each([
  ['bash', '.bashrc', 'eval "$(interlock completion bash)"'],
  ['zsh', '.zshrc', 'autoload -U compinit; compinit -u; eval "$(interlock completion zsh)"'],
  ['fish', '.config/fish/config.fish', 'interlock completion fish | source'],
])('%s completes a command, an option, its value and a file', async (shell, file, line) => {
  const machine = new Machine().install();
  machine.write({ [file]: `export PATH="${machine.state}/bin:$PATH"\n${line}\n` }, machine.home);
  const keys = ['interlock insta', 'Tab', '--fo', 'Tab', 'cu', 'Tab', 'READ', 'Tab'];
  await onScreen(machine, machine.env, [shell, '-i'], keys).toContain('interlock install-hook --for cursor README.md');
});
