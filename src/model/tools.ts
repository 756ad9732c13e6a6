import { Fault } from './errors.ts';
import type { Arguments, Call, Operation, Replacement } from './event.ts';
import { isRecord } from './text.ts';

/** The first of these fields that is there. One of another type is refused, never read as "nothing to check". */
export function optionalText(record: Arguments, ...keys: string[]): string | undefined {
  for (const key of keys) {
    const value = record[key];
    if (value === undefined || value === null || (value === '' && key !== keys.at(-1))) continue;
    if (typeof value !== 'string') throw new Fault(`the field "${key}" is not a string`);
    return value;
  }
  return undefined;
}

export function requiredText(record: Arguments, ...keys: string[]): string {
  const value = optionalText(record, ...keys);
  if (value === undefined) throw new Fault(`the field "${keys[0]}" is missing`);
  return value;
}

const pathOf = (args: Arguments): string => requiredText(args, 'file_path', 'notebook_path', 'path');

function replacementOf(edit: unknown): Replacement {
  if (!isRecord(edit)) throw new Fault('an edit is not an object');
  return {
    from: optionalText(edit, 'old_string') ?? '',
    to: optionalText(edit, 'new_string') ?? '',
    all: edit.replace_all === true,
  };
}

/** The server and the tool in `mcp__SERVER__TOOL`. */
export function partsOf(tool: string): { server: string; name: string } | undefined {
  const end = tool.startsWith('mcp__') ? tool.indexOf('__', 5) : -1;
  return end < 0 ? undefined : { server: tool.slice(5, end), name: tool.slice(end + 2) };
}

/** The proxy reports these as calls of `mcp__SERVER__METHOD`. No host passes on a tool's name with a slash in it. */
const EXCHANGES: ReadonlyMap<string, string> = new Map([
  ['server/connect', 'connect'],
  ['resources/read', 'resource'],
  ['resources/subscribe', 'resource'],
  ['prompts/get', 'prompt'],
  ['sampling/createMessage', 'sampling'],
  ['elicitation/create', 'elicitation'],
]);

function operationOf(tool: string, args: Arguments): Operation {
  switch (tool) {
    case 'Bash':
      return { kind: 'shell', command: requiredText(args, 'command') };
    case 'Monitor':
      return isRecord(args.ws) && args.command === undefined
        ? { kind: 'fetch', url: requiredText(args.ws, 'url') }
        : { kind: 'shell', command: requiredText(args, 'command') };
    case 'PowerShell':
      return { kind: 'powershell', command: requiredText(args, 'command') };
    case 'Read':
    case 'NotebookRead':
    case 'view_image':
      return { kind: 'read', path: pathOf(args) };
    case 'Grep':
    case 'Glob': {
      const showsLines = tool === 'Grep' && args.output_mode === 'content';
      return {
        kind: 'search',
        path: optionalText(args, 'path', 'file_path') || '.',
        pattern: optionalText(args, 'pattern') ?? '',
        glob: optionalText(args, 'glob'),
        showsLines,
      };
    }
    case 'Write': {
      const content = optionalText(args, 'contents', 'content');
      return content === undefined
        ? { kind: 'edit', path: pathOf(args) }
        : { kind: 'write', path: pathOf(args), content };
    }
    case 'Edit':
    case 'MultiEdit':
      return {
        kind: 'edit',
        path: pathOf(args),
        replacements: (Array.isArray(args.edits) ? args.edits : [args]).map(replacementOf),
      };
    case 'NotebookEdit':
      return { kind: 'edit', path: pathOf(args) };
    case 'Delete':
      return { kind: 'delete', path: pathOf(args) };
    case 'apply_patch':
      return { kind: 'patch', text: requiredText(args, 'command', 'input', 'patch') };
    case 'WebFetch':
      return { kind: 'fetch', url: requiredText(args, 'url') };
    case 'WebSearch':
      return { kind: 'web-search', query: optionalText(args, 'query', 'search_term') ?? '' };
    default: {
      const action = EXCHANGES.get(partsOf(tool)?.name ?? '');
      return action ? { kind: 'mcp', action } : { kind: tool.startsWith('mcp__') ? 'structured' : 'other' };
    }
  }
}

/** Reads a call in Claude Code's names for tools and fields, which the other hosts' are put into. */
export const callOf = (tool: string, args: Arguments, cwd: string): Call => ({
  tool,
  args,
  cwd,
  operation: operationOf(tool, args),
});

/** A server's name as it stands in `mcp__SERVER__TOOL`. */
export const plainName = (name: string): string =>
  name.replace(/[^A-Za-z\d-]+/g, '_').replace(/^_|_$/g, '') || 'server';
