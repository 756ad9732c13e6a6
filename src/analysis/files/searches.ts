import { childOf } from '../../model/paths.ts';
import type { Line } from '../holes.ts';
import type { Scope } from '../scope.ts';
import { reads } from './effects.ts';
import type { Expression } from './expressions.ts';
import { isHere, locate } from './locate.ts';
import { edited, slice } from './secret-lines.ts';

export interface Search {
  /** Undefined when the lines that it prints cannot be told. */
  readonly expression: Expression | undefined;
  readonly inverted: boolean;
  readonly onlyMatching: boolean;
  /** How many lines it prints on either side of a match. */
  readonly context: number;
  readonly recursive: boolean;
  /** Whether it looks into a file of this name, when it is not named outright. */
  readonly enters: (name: string) => boolean;
}

/** Whether a search may select a line. */
export function maySelect({ expression, inverted }: Search, line: string): boolean {
  const matches = expression?.(line);
  return matches === undefined || matches.length > 0 !== inverted;
}

function printedLines(search: Search, lines: readonly Line[]): Line[] {
  if (search.onlyMatching && !search.inverted)
    return lines.flatMap(
      (line) =>
        search.expression?.(line.text)?.map(({ index = 0, 0: match }) => slice(line, index, index + match.length)) ??
        line,
    );
  const selected = lines.flatMap(({ text }, index) => (maySelect(search, text) ? index : []));
  return lines.filter((_, index) => selected.some((each) => Math.abs(each - index) <= search.context));
}

/** What a search prints of `text`, when that is from a secret file. */
export const searchesSecrets = (scope: Scope, text: string, search: Search): string | undefined =>
  search.expression && edited(scope, text, (lines) => printedLines(search, lines));

/** Searches a file or a folder, and gives what that prints. */
export function searches(scope: Scope, word: string, search: Search): string {
  const { disk, setting } = scope.analysis;
  const { recursive, expression, enters } = search;
  const at = locate(scope, word, true);
  const filter = (content: string): string => searchesSecrets(scope, content, search) ?? content;
  const text = reads(scope, word, { recursive, filter });
  if (!isHere(at) || disk.type(at.path) !== 'directory') return filter(text);
  const inside =
    recursive && expression ? disk.list(at.path).filter(({ name, type }) => type === 'file' && enters(name)) : [];
  const secrets = inside.map(({ name }) => childOf(at.path, name)).filter(setting.isSecret);
  return text + secrets.map((path) => searchesSecrets(scope, reads(scope, path), search) ?? '').join('');
}
