import type { Arguments, Call } from '../model/event.ts';
import { isRecord } from '../model/text.ts';

/** The result of these tools repeats what the model wrote, and shows it nothing of the file. */
export const onlyEchoes = ({ operation: { kind } }: Call): boolean =>
  kind === 'write' || kind === 'edit' || kind === 'patch' || kind === 'delete';

export const UNMASKED =
  'This host could not keep the result from you. Do not repeat, store or send on what is said above to be masked or withheld.';

/** A result as one text, if it holds nothing but text. */
export function asText(result: unknown): string | undefined {
  if (typeof result === 'string') return result;
  const { content, structuredContent } = isRecord(result) ? result : ({} as Arguments);
  if (!Array.isArray(content) || !content.every((block) => typeof block?.text === 'string')) return undefined;
  return content.map(({ text }) => text).join('\n') || JSON.stringify(structuredContent);
}
