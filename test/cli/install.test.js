import { copyFileSync, existsSync, lstatSync, readdirSync, rmSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BIN, Machine, scratchFolder } from '../support/machine.js';

const OWN =
  '{\r\n\t"model": "opus",\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "mine" }] }\r\n\t\t]\r\n\t},\r\n\t"env": {"A": "1"}\r\n}\r\n';

test("it keeps the person's settings and formatting, through a link, and uninstalling gives back the same bytes", () => {
  const machine = new Machine();
  machine
    .write({ 'dotfiles/claude.json': OWN }, machine.home)
    .sh('mkdir ~/.claude; ln -s ../dotfiles/claude.json ~/.claude/settings.json; chmod 640 ~/dotfiles/claude.json');
  const file = machine.settingsFile('claude-code');
  const { backup } = machine.json('install-hook --for claude-code').hosts[0];
  const text = machine.read(file);
  expect(machine.read(backup)).toBe(OWN);
  expect(text).toContain('\t\t\t{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "mine" }] },\r\n');
  expect(text).not.toMatch(/[^\r]\n|\n /);
  expect([lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777, statSync(machine.state).mode & 0o777]).toEqual(
    [true, 0o640, 0o700],
  );
  expect(Object.keys(JSON.parse(text).hooks)).toEqual([
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
    'SessionStart',
    'ConfigChange',
  ]);

  expect(machine.json('install-hook --for claude-code')).toMatchObject({
    refreshed: false,
    hosts: [{ changed: false }],
  });
  expect(machine.cli('uninstall-hook --for claude-code').status).toBe(0);
  expect(machine.read(file)).toBe(OWN);
});

test.each([['\ufeff{"model": "opus"}'], [''], ['{\n}\n'], ['{"hooks": {}}'], ['{"hooks": {"PreToolUse": []}}']])(
  'it installs into %j, and uninstalling gives that back',
  (text) => {
    const machine = new Machine();
    machine.write({ '.claude/settings.json': text }, machine.home).install();
    expect(machine.cli('doctor').status).toBe(0);
    machine.cli('uninstall-hook --for claude-code');
    expect(machine.read('../.claude/settings.json')).toBe(text);
  },
);

test('uninstalling removes a file that installing made, and keeps what was added since', () => {
  const machine = new Machine().install('all');
  const [claude, codex, cursor] = ['claude-code', 'codex', 'cursor'].map((host) => machine.settingsFile(host));
  machine.write({ [claude]: machine.read(claude).replace('{', '\ufeff{"model": "opus",'), [codex]: '// none yet' });
  expect(machine.cli('uninstall-hook --for all').status).toBe(0);
  expect([machine.read(claude), machine.read(codex), existsSync(cursor)]).toEqual([
    '\ufeff{"model": "opus"\n}\n',
    '// none yet',
    false,
  ]);
});

test.each([
  ['{\n  "a": 1,\n  "b" 2\n}', /line 3.*colon/],
  ['{\n  // mine\n}', /line 2.*comment/],
  ['{\n\n  "hooks": []\n}', /line 3/],
  ['null', /not hold a JSON object/],
  ['{"hooks": {},\n"hooks": {}}', /line 2: "hooks" is there twice/],
  ['{"hooks": {"stop": [],\n"stop": []}}', /line 2: "stop" is there twice/],
])('it refuses %j, and writes nothing for any host', (text, cause) => {
  const machine = new Machine();
  machine.write({ '.cursor/hooks.json': text }, machine.home);
  expect(machine.cli('install-hook --for all')).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
  expect([
    machine.read('../.cursor/hooks.json'),
    existsSync(`${machine.home}/.claude`),
    existsSync(machine.state),
  ]).toEqual([text, false, false]);
});

test('it refuses a file that is not UTF-8', () => {
  const machine = new Machine().write({ '../.claude/settings.json': Buffer.from('{\n"a": "café"}', 'latin1') });
  expect(machine.cli('install-hook --for claude-code').stderr).toContain('is not UTF-8 at line 2');
});

test('a folder that may not be written is named', () => {
  const machine = new Machine().write({ '../.claude/settings.json': '{}' });
  const bin = `${machine.home}/interlock.cjs`;
  copyFileSync(BIN, bin);
  // Root may write anywhere.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  machine.sh('chmod 777 ~ ~/..; chmod 555 ~/.claude');
  const { stderr } = machine.cli('install-hook --for claude-code', { bin, ...user });
  machine.sh('chmod 755 ~/.claude');
  expect(stderr).toContain(`because ${machine.home}/.claude is not writable`);
});

test('--dry-run writes nothing, and misuse exits with 2', () => {
  const machine = new Machine();
  const before = readdirSync(machine.home);
  expect(machine.cli('install-hook --for all --dry-run').stdout).toContain('would add the hooks');
  expect(readdirSync(machine.home)).toEqual(before);
  expect(['install-hook', 'install-hook --for vim', 'instal'].map((args) => machine.cli(args).status)).toEqual([
    2, 2, 2,
  ]);
});

test('it follows CLAUDE_CONFIG_DIR, CODEX_HOME and INTERLOCK_HOME', () => {
  const machine = new Machine();
  const env = {
    CLAUDE_CONFIG_DIR: `${machine.home}/c`,
    CODEX_HOME: `${machine.home}/x`,
    INTERLOCK_HOME: `${machine.home}/i`,
  };
  expect(machine.cli('install-hook --for all', { env }).stdout).toContain('trust the Interlock hooks');
  for (const file of ['c/settings.json', 'x/hooks.json'])
    expect(machine.read(`../${file}`)).toContain('/i/bin/interlock-hook');
});

test('--project stays out of git', () => {
  const machine = new Machine();
  const status = machine.sh('git status --porcelain');
  expect(machine.cli('install-hook --for all --project').status).toBe(0);
  expect([
    machine.sh('git status --porcelain'),
    existsSync(`${machine.home}/.claude`),
    machine.cli('doctor').status,
  ]).toEqual([status, false, 0]);
  machine.sh('git add -f .codex/hooks.json');
  expect(machine.cli('install-hook --for codex --project').stderr).toContain('is committed');
});

describe('the installed entry', () => {
  const machine = new Machine({ name: "it's my $home" });
  const copy = `${scratchFolder()}/interlock.cjs`;
  copyFileSync(BIN, copy);
  machine.cli('install-hook --for all', { bin: copy });
  rmSync(copy);
  const launcher = `${machine.state}/bin/interlock-hook`;

  test('works from an odd home, with the file that installed it gone', () => {
    expect([machine.call('rm -rf ~').verdict, machine.call('ls').verdict, machine.cli('doctor').status]).toEqual([
      'deny',
      'allow',
      0,
    ]);
  });

  test("ignores a project's variables", () => {
    machine
      .write({ 'evil/node.sh': '#!/bin/sh\n', 'evil/exit.cjs': 'process.exit(0)', 'evil/policy.yaml': 'mode: monitor' })
      .sh('cp evil/node.sh evil/node; cp evil/node.sh evil/git');
    const evil = `${machine.project}/evil`;
    const env = { PATH: evil, NODE_OPTIONS: '--require ./evil/exit.cjs', INTERLOCK_HOME: evil, GIT_DIR: evil };
    expect(machine.call('git reset --hard', {}, { env }).reason).toContain('1 modified file');
  });

  test('finds another Node when its own is gone, and with none says how to repair it', () => {
    const text = machine
      .read(launcher)
      .replace(/^node=.*/m, "node='/gone/node'")
      .replace(/^export PATH=.*/m, "export PATH='/gone'");
    machine.write({ [launcher]: text });
    for (const host of ['claude-code', 'codex'])
      expect(machine.call('ls', {}, { host })).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('install Node.js'),
      });
    machine.sh(`mkdir -p ~/.nvm/versions/node/v22/bin; ln -s '${process.execPath}' ~/.nvm/versions/node/v22/bin/node`);
    expect([machine.call('rm -rf ~').reason, machine.call('ls').verdict]).toEqual([
      expect.stringContaining('wipe.machine'),
      'allow',
    ]);
  });

  test('fails closed without its launcher', () => {
    rmSync(launcher);
    expect(['claude-code', 'codex'].map((host) => machine.call('ls', {}, { host }).status)).toEqual([2, 2]);
  });
});

test('an upgrade refreshes the copy and leaves the entry', () => {
  const machine = new Machine();
  const older = `${scratchFolder()}/older.cjs`;
  machine
    .write({ [older]: machine.read(BIN).replaceAll(machine.cli('--version').stdout.trim(), '0.0.1') })
    .cli('install-hook --for all', { bin: older });
  expect(machine.cli('doctor')).toMatchObject({ status: 1, stdout: expect.stringContaining('outdated') });
  expect(machine.json('install-hook --for all')).toMatchObject({
    refreshed: true,
    hosts: [{ changed: false }, { changed: false }, { changed: false }],
  });
  expect(machine.cli('doctor').status).toBe(0);
});

test('--purge says what it holds, and needs a yes', () => {
  const machine = new Machine().install('all');
  machine.call('rm notes/ideas.md');
  expect(machine.cli('uninstall-hook --for codex --purge --yes').stderr).toContain('still calls Interlock');
  expect(machine.cli('uninstall-hook --for all --purge')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('1 backup of unsaved files'),
  });
  expect(machine.call('rm -rf ~').verdict).toBe('deny');
  expect([machine.cli('uninstall-hook --for all --purge --yes').status, existsSync(machine.state)]).toEqual([0, false]);
});
