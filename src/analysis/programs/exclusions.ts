import { patternMatcher } from '../shell/patterns.ts';
import type { Run } from './run.ts';

/** The paths that a copying or packing program is told to leave out. A list in a file is taken to hold what git ignores. */
export function excludedBy(run: Run): (path: string) => boolean {
  const matchers = run.values('--exclude').map((pattern) => patternMatcher(`*/${pattern.replace(/^\.?\/|\/$/g, '')}`));
  const byFile = run.has('--exclude-from', '--filter', '--exclude-vcs-ignores', '--files-from');
  return (path) =>
    matchers.some((matcher) => matcher.test(path)) || (byFile && run.frame.analysis.setting.isSecret(path));
}
