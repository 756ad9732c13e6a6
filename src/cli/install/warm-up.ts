import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { shellPayload } from '../../hosts/probes.ts';
import { HOST_NAMES } from '../../model/event.ts';
import { makeFolder } from '../../state/files.ts';

const COMMANDS = [
  'cd src && ls -la | grep -v x | head -5; cat ../notes.md 2>/dev/null || echo "none: $(pwd)"',
  'git status --short && git add -A && git commit -m "$(cat <<\'EOF\'\nmessage\nEOF\n)" && git log --oneline -3 && git diff HEAD',
  'for f in *.md; do if [ -f "$f" ]; then wc -l "${f}" > /tmp/out; fi; done; A=1 npm test 2>&1 | tail -n 20',
  'find . -name "*.md" | xargs grep -n x; sed -n 1,5p notes.md; mkdir -p a && rg x . && gh pr view 1 --json x | jq .x',
  'rm -rf dist notes.md; git reset --hard; git push origin main; curl -s http://localhost/ | python3 -c "print(1)"',
];

/** Typical payloads, and a scratch home for them. They are only judged, so that V8 compiles the code that judging takes. */
export function warmUpPayloads(home: string): { payloads: unknown[]; env: NodeJS.ProcessEnv } {
  const project = `${home}/project`;
  const env = { HOME: home, PATH: process.env.PATH, CLAUDE_PROJECT_DIR: project };
  makeFolder(`${project}/src`);
  writeFileSync(`${project}/notes.md`, 'x');
  writeFileSync(`${project}/package.json`, '{"scripts": {"test": "vitest run"}}');
  spawnSync('git', ['init', '-q'], { cwd: project, env });
  const base = shellPayload('claude-code', 'ls', project, 'warm-up');
  const file_path = `${project}/notes.md`;
  const payloads = [
    ...COMMANDS.map((command) => shellPayload('claude-code', command, project, 'warm-up')),
    ...HOST_NAMES.map((host) => shellPayload(host, 'ls', project, 'warm-up')),
    { ...base, tool_name: 'Read', tool_input: { file_path } },
    { ...base, tool_name: 'Edit', tool_input: { file_path, old_string: 'x', new_string: 'y' } },
    { ...base, tool_name: 'Write', tool_input: { file_path: `${project}/new.md`, content: 'x' } },
    { ...base, hook_event_name: 'PostToolUse', tool_response: { stdout: 'x' } },
  ];
  return { payloads, env };
}
