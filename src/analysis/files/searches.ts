import { childOf } from '../../model/paths.ts';
import { hasPassword, isSecretName } from '../../model/secret-names.ts';
import type { Scope } from '../scope.ts';
import { reads } from './effects.ts';
import { isHere, locate } from './locate.ts';

/** A test on lines, when the patterns are plain enough to mean the same to every grep. */
export function lineTest(patterns: readonly string[], ignoreCase: boolean): ((line: string) => boolean) | undefined {
  const choices = patterns.flatMap((pattern) =>
    pattern.replace(/^\^\((.*)\)(=?)$/, (_, inner: string, end) => inner.replace(/[^|]+/g, `^$&${end}`)).split(/\\?\|/),
  );
  if (choices.length === 0 || !choices.every((choice) => /^\^?(\\\.|[\w/=:. -])+\$?$/.test(choice))) return undefined;
  const expression = new RegExp(choices.join('|'), ignoreCase ? 'i' : '');
  return (line) => expression.test(line);
}

function isHarmless(line: string): boolean {
  const name = /^\s*(?:export\s+)?([A-Za-z_][\w.-]{0,40})\s*=(?!=*$)/.exec(line)?.[1];
  return name !== undefined && !isSecretName(name) && !hasPassword(line);
}

export interface Search {
  /** Undefined when the lines that it prints cannot be told. */
  readonly selects: ((line: string) => boolean) | undefined;
  readonly recursive: boolean;
  /** Whether it looks into a file of this name, when it is not named outright. */
  readonly enters: (name: string) => boolean;
}

/** Searches a file or a folder, and gives what that prints. Of a secret file, that is nothing when it selects only plain settings. */
export function searches(scope: Scope, word: string, { selects, recursive, enters }: Search): string {
  const { disk, setting } = scope.analysis;
  const at = locate(scope, word, true);
  const shows = (path: string): boolean =>
    !selects || !(disk.text(path)?.split(/\r?\n/).filter(selects).every(isHarmless) ?? false);
  const text = reads(scope, word, { recursive });
  if (!isHere(at)) return text;
  if (disk.type(at.path) !== 'directory') return selects && setting.isSecret(at.path) && !shows(at.path) ? '' : text;
  const inside =
    recursive && selects ? disk.list(at.path).filter(({ name, type }) => type === 'file' && enters(name)) : [];
  const secrets = inside
    .map(({ name }) => childOf(at.path, name))
    .filter((path) => setting.isSecret(path) && shows(path));
  return text + secrets.map((path) => reads(scope, path)).join('');
}
