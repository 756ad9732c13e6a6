import { LIMITS } from '../../model/limits.ts';
import type { Disk } from '../files/disk.ts';

// Patterns here are the shell's: a backslash quotes the next character.

export const quoteGlob = (text: string): string => text.replace(/[\\*?[\]()|]/g, '\\$&');

export const unquoteGlob = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');

export const isGlob = (pattern: string): boolean => /[*?]|\[.+\]|[+@!]\(/.test(pattern.replace(/\\./gs, '_'));

const CLASSES: Readonly<Record<string, string>> = {
  alnum: 'A-Za-z0-9',
  alpha: 'A-Za-z',
  digit: '0-9',
  lower: 'a-z',
  upper: 'A-Z',
  space: '\\s',
  blank: ' \\t',
  xdigit: '0-9A-Fa-f',
};

const TOKEN = /\\(.)|([?*+@!])\(((?:\\.|[^\\()])*)\)|\*+|\[([!^]?)(\]?(?:\[:\w+:\]|\\.|[^\]\\])*)\]|./gs;

export const quoteRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The pattern as the source of a regular expression in which `*` also matches a slash. */
export function patternSource(pattern: string, star = '.*'): string {
  return pattern.replace(
    TOKEN,
    (token, quoted?: string, operator?: string, choices?: string, negated?: string, set?: string) => {
      if (quoted !== undefined) return quoteRegExp(quoted);
      if (operator) {
        const group = `(?:${(choices ?? '')
          .split('|')
          .map((choice) => patternSource(choice, star))
          .join('|')})`;
        return operator === '!' ? `(?!${group}$).*` : operator === '@' ? group : group + operator;
      }
      if (set) {
        const members = set.replace(/\[:(\w+):\]|\\?(.)/gs, (_, name?: string, one = '') =>
          name ? (CLASSES[name] ?? '\\S') : one.replace(/[\\\]^[]/, '\\$&'),
        );
        // A range that runs backwards matches nothing in the shell, and is an error in a regular expression.
        return `[${negated ? '^' : ''}${members.replace(/(.)-(.)/g, (range, low, high) => (low > high ? '' : range))}]`;
      }
      return token.startsWith('*') ? star : token === '?' ? '.' : quoteRegExp(token);
    },
  );
}

export const patternMatcher = (pattern: string, ignoreCase = false): RegExp =>
  new RegExp(`^${patternSource(pattern)}$`, ignoreCase ? 'si' : 's');

/** The paths that a pattern matches, spelled as the shell would spell them. Undefined when there are too many. */
export function expandGlob(
  disk: Disk,
  cwd: string,
  pattern: string,
  { dots = false, deep = false } = {},
): string[] | undefined {
  const real = (spelled: string, follow = true): string =>
    disk.resolve(spelled.startsWith('/') ? spelled : `${cwd}/${spelled}`, follow);
  const segments = pattern.split('/');
  let found = [''];
  let seen = 0;
  const entries = (prefix: string, hidden: boolean) => {
    const listed = disk.list(real(prefix));
    seen += listed.length;
    return listed.filter(({ name }) => hidden || !name.startsWith('.'));
  };
  for (const [index, segment] of segments.entries()) {
    const end = index === segments.length - 1 ? '' : '/';
    if (!isGlob(segment)) {
      found = found.map((prefix) => prefix + unquoteGlob(segment) + end);
      continue;
    }
    const matcher = patternMatcher(segment);
    const next: string[] = [];
    for (const prefix of found) {
      const descends = deep && segment === '**';
      if (descends && end) next.push(prefix);
      for (const { name, type } of entries(prefix, dots || /^\\?\./.test(segment))) {
        if (descends && type === 'directory') found.push(`${prefix}${name}/`);
        if (!(descends && end) && matcher.test(name)) next.push(prefix + name + end);
      }
      if (seen > LIMITS.expandedWords) return undefined;
    }
    found = next;
  }
  const exists = (path: string): boolean =>
    path.endsWith('/') ? disk.type(real(path)) === 'directory' : disk.type(real(path, false)) !== undefined;
  return found.filter(exists).sort();
}
