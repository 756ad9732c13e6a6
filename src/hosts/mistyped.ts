import type { HostName } from '../model/event.ts';
import { isRecord } from '../model/text.ts';

/** The events in which one wrongly typed hook keeps Interlock's from running. */
const STRICT_EVENTS: Readonly<Partial<Record<HostName, RegExp>>> = {
  'claude-code': /^PreToolUse$/,
  codex:
    /^(Session(Start|End)|UserPromptSubmit|(Pre|Post)(ToolUse|Compact)|PermissionRequest|Stop|Subagent(Start|Stop))$/,
};

function isSound(host: HostName, group: unknown): boolean {
  // Codex takes null for a missing value, and only whole seconds.
  const isAbsent = (value: unknown): boolean => value === undefined || (host === 'codex' && value === null);
  const isSeconds = host === 'codex' ? Number.isInteger : Number.isFinite;
  if (!isRecord(group) || !(isAbsent(group.matcher) || typeof group.matcher === 'string')) return false;
  if (!Array.isArray(group.hooks)) return host === 'codex' && group.hooks === undefined;
  return group.hooks.every(
    (handler) =>
      isRecord(handler) &&
      typeof handler.type === 'string' &&
      (handler.type !== 'command' || typeof handler.command === 'string') &&
      (isAbsent(handler.timeout) || isSeconds(handler.timeout)),
  );
}

/** Where the first such hook is, as `hooks.EVENT[INDEX]`. */
export function mistypedHook(host: HostName, settings: Record<string, unknown>): string | undefined {
  for (const [event, groups] of Object.entries((settings.hooks ?? {}) as Record<string, unknown[]>)) {
    const at = STRICT_EVENTS[host]?.test(event) ? groups.findIndex((group) => !isSound(host, group)) : -1;
    if (at >= 0) return `hooks.${event}[${at}]`;
  }
  return undefined;
}
