import { fileURLToPath } from 'node:url';
import { Fault } from '../model/errors.ts';
import type { AgentName, Call } from '../model/event.ts';
import { isRecord } from '../model/text.ts';
import { callOf, optionalText, requiredText } from '../model/tools.ts';
import { hostOf } from './payload.ts';

export interface PastCall {
  readonly call: Call;
  readonly host?: AgentName;
  readonly startDir: string | undefined;
}

type Line = Record<string, unknown>;

const records = (value: unknown): Line[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/** Codex logs a command as the argv of its shell. */
function commandOf(argv: unknown): string {
  if (!Array.isArray(argv)) return String(argv);
  return argv.length === 3 && /^-l?c$/.test(argv[1])
    ? argv[2]
    : argv.map((word) => `'${String(word).replaceAll("'", "'\\''")}'`).join(' ');
}

function patchOf(changes: unknown): string {
  const files = Object.entries(isRecord(changes) ? changes : {}).map(([path, change]) => {
    const { type, move_path: moveTo, content = '', unified_diff: diff = '' } = isRecord(change) ? change : ({} as Line);
    if (type === 'add') return `*** Add File: ${path}\n${String(content).replace(/^/gm, '+')}`;
    return type === 'delete'
      ? `*** Delete File: ${path}`
      : `*** Update File: ${path}\n${moveTo ? `*** Move to: ${moveTo}\n` : ''}${diff}`;
  });
  return ['*** Begin Patch', ...files, '*** End Patch'].join('\n');
}

/** Finds the calls in the lines of one file: a host's transcript, hook payloads, or `{command, cwd}`. */
export class TranscriptReader {
  private startDir: string | undefined;

  constructor(private readonly fallbackDir: string) {}

  /** Throws when the line is damaged. */
  read(text: string): PastCall[] {
    const line: unknown = JSON.parse(text);
    if (!isRecord(line)) throw new Fault('not an object');
    const cwd = optionalText(line, 'cwd') || undefined;
    if (typeof line.hook_event_name === 'string') {
      const event = hostOf(line, undefined).read(line, line.hook_event_name, {
        env: {},
        cwd: cwd ?? this.fallbackDir,
        declared: undefined,
      });
      return event.phase === 'before' ? [event] : [];
    }
    if (line.type === undefined)
      return [
        {
          call: callOf('Bash', { command: requiredText(line, 'command') }, cwd ?? this.fallbackDir),
          startDir: cwd ?? this.fallbackDir,
        },
      ];
    if (isRecord(line.payload)) return this.codex(line.type, line.payload);
    this.startDir ??= cwd;
    const uses =
      line.type === 'assistant' && isRecord(line.message)
        ? records(line.message.content).filter(({ type }) => type === 'tool_use')
        : [];
    return uses.map((use) => ({
      call: callOf(requiredText(use, 'name'), isRecord(use.input) ? use.input : {}, cwd ?? this.fallbackDir),
      host: 'claude-code',
      startDir: this.startDir,
    }));
  }

  /** Only completed items are read: in code mode the model's own request is JavaScript. */
  private codex(type: unknown, payload: Line): PastCall[] {
    if (type === 'session_meta') this.startDir = optionalText(payload, 'cwd');
    const { item } = payload;
    if (payload.type !== 'item_completed' || !isRecord(item)) return [];
    const place = optionalText(item, 'cwd') ?? this.startDir ?? this.fallbackDir;
    const cwd = place.startsWith('file:') ? fileURLToPath(place) : place;
    const past = (tool: string, args: Line): PastCall[] => [
      { call: { ...callOf(tool, args, cwd), hidesInput: true }, host: 'codex', startDir: this.startDir },
    ];
    if (item.type === 'CommandExecution') return past('Bash', { command: commandOf(item.command) });
    if (item.type === 'FileChange') return past('apply_patch', { command: patchOf(item.changes) });
    return item.type === 'McpToolCall'
      ? past(`mcp__${item.server}__${item.tool}`.replaceAll('-', '_'), isRecord(item.arguments) ? item.arguments : {})
      : [];
  }
}
