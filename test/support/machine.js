import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = `${ROOT}dist/interlock.cjs`;

const folders = [];
afterAll(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

export function scratchFolder() {
  folders.push(realpathSync(mkdtempSync(`${tmpdir()}/interlock-test-`)));
  return folders.at(-1);
}

const COMMITTED = {
  '.gitignore': 'node_modules/\ndist/\ndata/\n.env\n',
  'README.md': '# Shop\n',
  'docs/guide.md': '# Guide\n',
  'src/a.ts': 'export const a = 1;\n',
  'src/b.ts': 'export const b = 2;\n',
};

const UNSAVED = {
  'src/a.ts': 'export const a = 42;\n',
  'notes/ideas.md': 'Only copy.\n',
  'data/app.sqlite': 'SQLite format 3\0',
  '.env': 'PORT=8080\n',
  'dist/a.js': 'built\n',
  'node_modules/pad/index.js': 'installed\n',
};

/** What Claude Code makes of a hook's output. */
function claudeVerdict({ status, stdout }) {
  if (status === 2) return 'deny';
  if (status !== 0) return 'broken';
  const answer = JSON.parse(stdout || '{}').hookSpecificOutput ?? {};
  return answer.permissionDecision ?? (answer.updatedInput ? 'rewrite' : 'allow');
}

function withAnswer(result) {
  const json = result.stdout.startsWith('{') ? JSON.parse(result.stdout) : {};
  const specific = json.hookSpecificOutput ?? {};
  return {
    ...result,
    json,
    specific,
    verdict: claudeVerdict(result),
    reason: specific.permissionDecisionReason ?? json.user_message ?? result.stderr,
  };
}

/** A home of its own, with a project that holds unsaved work. Every process gets a cleared environment. */
export class Machine {
  constructor({ name = 'home', files = {} } = {}) {
    this.home = `${scratchFolder()}/${name}`;
    this.project = `${this.home}/project`;
    this.state = `${this.home}/.interlock`;
    this.session = randomUUID();
    this.env = { HOME: this.home, PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin` };
    this.write(
      {
        '.gitconfig': '[user]\nname = Dev\nemail = dev@example.com\n',
        'Documents/taxes.txt': 'Only copy.\n',
        '.bashrc': '# mine\n',
      },
      this.home,
    );
    this.repository(this.project, files);
    symlinkSync(`${this.home}/Documents`, `${this.project}/papers`);
  }

  write(files, root = this.project) {
    for (const [name, text] of Object.entries(files)) {
      const path = resolve(root, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
    }
    return this;
  }

  read(name) {
    return readFileSync(resolve(this.project, name), 'utf8');
  }

  /** Really runs a test's own set-up command, inside the scratch home. */
  sh(script, cwd = this.project) {
    return execFileSync('sh', ['-ec', script], { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  repository(root, files = {}, unsaved = UNSAVED) {
    this.write({ ...COMMITTED, ...files }, root);
    this.sh(
      `git init -qb main; git add .; git commit -qm Start; git remote add origin https://git.example.com/team/shop.git
       git update-ref refs/remotes/origin/main HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
       git switch -qc feature`,
      root,
    );
    return this.write(unsaved, root);
  }

  cli(args, { bin = BIN, env, ...options } = {}) {
    const words = typeof args === 'string' ? args.split(' ') : args;
    const result = spawnSync(process.execPath, [bin, ...words], {
      cwd: this.project,
      env: { ...this.env, ...env },
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      ...options,
    });
    return { ...result, output: result.stdout + result.stderr };
  }

  json(args, options) {
    return JSON.parse(this.cli([...(typeof args === 'string' ? args.split(' ') : args), '--json'], options).stdout);
  }

  receipts() {
    return this.cli('log --json')
      .stdout.split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  install(host = 'claude-code') {
    const { status, output } = this.cli(['install-hook', '--for', host]);
    if (status !== 0) throw new Error(output);
    return this;
  }

  policy(text) {
    return this.write(
      { 'policy.yaml': typeof text === 'string' ? text : JSON.stringify({ version: 1, ...text }) },
      this.state,
    );
  }

  settingsFile(host) {
    return `${this.home}/${{ 'claude-code': '.claude/settings.json', codex: '.codex/hooks.json', cursor: '.cursor/hooks.json' }[host]}`;
  }

  entry(host = 'claude-code', event = host === 'cursor' ? 'preToolUse' : 'PreToolUse') {
    const group = JSON.parse(this.read(this.settingsFile(host))).hooks[event].at(-1);
    return (group.hooks?.[0] ?? group).command;
  }

  payload(call, fields = {}) {
    const [tool_name, tool_input] = typeof call === 'string' ? ['Bash', { command: call }] : call;
    return {
      hook_event_name: 'PreToolUse',
      session_id: this.session,
      cwd: this.project,
      tool_name,
      tool_input,
      tool_use_id: randomUUID(),
      ...fields,
    };
  }

  spawnOptions({ env, cwd = this.project }) {
    return { cwd, env: { ...this.env, CLAUDE_PROJECT_DIR: this.project, CLAUDE_CODE_SESSION_ATTENDED: '1', ...env } };
  }

  /** Sends a payload, or raw bytes, to the installed entry. */
  send(body, { host, event, ...options } = {}) {
    const input = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    return withAnswer(
      spawnSync('/bin/sh', ['-c', this.entry(host, event)], {
        ...this.spawnOptions(options),
        input,
        encoding: 'utf8',
        maxBuffer: 1 << 28,
      }),
    );
  }

  /** As `send`, without waiting. With no body, stdin stays open. */
  start(body, { host, event, ...options } = {}) {
    const child = spawn('/bin/sh', ['-c', this.entry(host, event)], { ...this.spawnOptions(options), detached: true });
    const text = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].on('data', (chunk) => {
        text[name] += chunk;
      });
    }
    child.stdin.on('error', () => {});
    if (body) child.stdin.end(JSON.stringify(body));
    return Object.assign(new Promise((done) => child.on('close', (status) => done(withAnswer({ status, ...text })))), {
      child,
    });
  }

  /** The hook's answer to a shell command, or to `[tool, input]`. The call is never run. */
  call(call, fields, options) {
    return this.send(this.payload(call, fields), options);
  }
}
