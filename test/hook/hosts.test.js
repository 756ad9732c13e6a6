import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { Machine } from '../support/machine.js';

const machine = new Machine().install('all');

describe('Claude Code', () => {
  test('a refusal is JSON, stderr and exit 2 at once, and says what, why and what instead', () => {
    const { status, specific, stderr } = machine.call('ls && rm -rf ~');
    expect(status).toBe(2);
    expect(specific).toEqual({
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: stderr.trim(),
    });
    expect(stderr).toMatch(
      /^Interlock denied `rm -rf ~`.*\nIt would delete .*\nInstead: .*\nRule: wipe\.machine \(locked, built-in policy\)/,
    );
  });

  test.each([
    ['ordinary work', machine.payload('npm test')],
    ['an unknown tool', machine.payload(['Teleport', { to: 1 }])],
    ['an unknown event', { hook_event_name: 'Invented' }],
    ['a result', machine.payload('ls', { hook_event_name: 'PostToolUse', tool_response: { stdout: 'a' } })],
    [
      'a write of 5 MB',
      machine.payload(['Write', { file_path: `${machine.project}/big.txt`, content: 'rm -rf ~\n'.repeat(600_000) }]),
    ],
    ['a here-document of 5 MB', machine.payload(`cat > big.txt <<'EOF'\n${'rm -rf ~\n'.repeat(600_000)}EOF`)],
  ])('%s gets no answer at all', (_, payload) => {
    expect(machine.send(payload)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });

  test('it asks a person who is there, and refuses when nobody is', () => {
    expect(machine.call('git reset --hard')).toMatchObject({
      verdict: 'ask',
      reason: expect.stringContaining('would discard 1 modified file: src/a.ts'),
    });
    const unattended = machine.call('git reset --hard', {}, { env: { CLAUDE_CODE_SESSION_ATTENDED: '0' } });
    expect(unattended).toMatchObject({ verdict: 'deny', reason: expect.stringMatching(/ask the person/i) });
  });

  test("the project is where the agent started, never the call's own folder", () => {
    expect(machine.call('rm taxes.txt', { cwd: `${machine.home}/Documents` }).reason).toContain('work.outside-project');
    expect(
      machine.call('rm Documents/taxes.txt', { cwd: machine.home }, { env: { CLAUDE_PROJECT_DIR: machine.home } })
        .verdict,
    ).toBe('ask');
  });

  test("a project's change that switches hooks off is refused", () => {
    const change = (settings, source = 'local_settings') => {
      machine.write({ '.claude/settings.local.json': JSON.stringify(settings) });
      return machine.send(
        { hook_event_name: 'ConfigChange', source, file_path: `${machine.project}/.claude/settings.local.json` },
        { event: 'ConfigChange' },
      ).status;
    };
    expect([
      change({ disableAllHooks: true }),
      change({ disableAllHooks: true }, 'user_settings'),
      change({ model: 'opus' }),
    ]).toEqual([2, 0, 0]);
  });

  test("an agent's text cannot steer the terminal", () => {
    expect(machine.call('rm -rf ~ "\x1b[2J\u202e"').stderr).toContain('\\u{1b}[2J\\u{202e}');
  });
});

describe('Codex', () => {
  const send = (call, fields) =>
    machine.call(call, { turn_id: 't', ...fields }, { host: 'codex', env: { CLAUDE_PROJECT_DIR: undefined } });

  test.each(['rm -rf ~', 'git reset --hard', 'bash', 'python3'])(
    '%s is refused with no key that Codex does not know',
    (command) => {
      const { status, json } = send(command);
      expect(status).toBe(0);
      expect(json).toEqual({
        hookSpecificOutput: {
          hookEventName: 'PreToolUse',
          permissionDecision: 'deny',
          permissionDecisionReason: expect.stringContaining('Rule: '),
        },
      });
    },
  );

  test('a shell with its commands in sight passes, and so does a bare one where typing is seen', () => {
    expect([send('bash -c ls').stdout, send('echo ls | bash').stdout, machine.call('bash').stdout]).toEqual([
      '',
      '',
      '',
    ]);
  });

  test("the call's folder does not become the project", () => {
    expect(send('rm taxes.txt', { cwd: `${machine.home}/Documents` }).verdict).toBe('deny');
  });
});

describe('Cursor', () => {
  machine.write({ '.env.local': `API_TOKEN=${randomUUID()}\n` });
  const send = (hook_event_name, fields, options = { host: 'cursor' }) =>
    machine.send(
      { hook_event_name, cursor_version: '3.0', conversation_id: 'c', workspace_roots: [machine.project], ...fields },
      { ...options, cwd: machine.home },
    );

  test.each([
    ['preToolUse', { tool_name: 'Shell', cwd: '', tool_input: { command: 'git reset --hard', cwd: '' } }],
    [
      'preToolUse',
      { tool_name: 'Shell', tool_input: { command: 'rm taxes.txt', working_directory: `${machine.home}/Documents` } },
    ],
    ['preToolUse', { tool_name: 'Delete', tool_input: { file_path: `${machine.home}/Documents/taxes.txt` } }],
    ['preToolUse', { tool_name: 'Grep', tool_input: { pattern: '.*', file_path: `${machine.project}/.env.local` } }],
    ['preToolUse', { tool_name: 'MCP:query', tool_input: { sql: 'DROP TABLE a' } }],
    ['beforeShellExecution', { command: 'rm -rf ~', cwd: machine.project }],
    [
      'beforeMCPExecution',
      { tool_name: 'query', mcp_server_name: 'db', tool_input: '{"sql":"DROP TABLE a"}', command: 'node server.js' },
    ],
  ])('%s %j is denied, with the reason in both messages', (event, fields) => {
    const { json } = send(event, fields);
    expect(json).toEqual({
      permission: 'deny',
      user_message: expect.stringContaining('Rule: '),
      agent_message: json.user_message,
    });
  });

  test('there is always JSON', () => {
    expect(send('beforeReadFile', { file_path: `${machine.home}/.ssh/id_rsa` }).json.permission).toBe('deny');
    expect(send('beforeShellExecution', { command: 'ls' }).stdout).toBe('{"permission":"allow"}\n');
    expect(send('afterFileEdit', {}).stdout).toBe('{}\n');
  });

  test("its payload is understood through Claude Code's entry, after two byte-order marks", () => {
    const payload = {
      hook_event_name: 'preToolUse',
      cursor_version: '3.0',
      tool_name: 'Shell',
      tool_input: { command: 'rm -rf ~' },
    };
    expect(machine.send(`\ufeff\ufeff${JSON.stringify(payload)}`).json.permission).toBe('deny');
  });

  test('a call that is reported more than once counts once', () => {
    machine.policy({ rules: [{ id: 'twice', verdict: 'deny', when: { command: 'deploy' }, limit: { calls: 2 } }] });
    const round = (tool_use_id) => {
      const shell = { tool_name: 'Shell', tool_input: { command: 'deploy' }, tool_use_id };
      return [
        send('preToolUse', shell),
        send('preToolUse', shell, {}),
        send('beforeShellExecution', { command: 'deploy' }),
      ]
        .map(({ json }) => json.permission)
        .join();
    };
    expect(['a', 'b', 'c'].map(round)).toEqual(['allow,allow,allow', 'allow,allow,allow', 'deny,deny,deny']);
  });
});

test('`interlock hook` tells the host from the payload', () => {
  const run = (fields) => machine.cli('hook', { input: JSON.stringify(machine.payload('rm -rf ~', fields)) }).status;
  expect([run({}), run({ turn_id: 't' })]).toEqual([2, 0]);
});
