import { childOf, isWithin, shortPath } from '../../model/paths.ts';
import { isKnown } from '../../model/text.ts';
import { ifSeen } from '../files/disk.ts';
import { reads } from '../files/effects.ts';
import { outgoing } from '../outgoing.ts';
import type { Git } from './context.ts';

/**
 * Follows files into the index, from where the next commit takes them. Reading a whole folder would make every `git add`
 * slow, so in one only these are looked at: its own secret files, and the files that this call or this session wrote.
 */
export function stages(git: Git, pathspecs: readonly string[]): void {
  const { run, facts, repository } = git;
  const { disk, setting } = run.frame.analysis;
  const ignoresNothing =
    run.has('--force') ||
    (disk.written(childOf(repository.root, '.gitignore')) !== undefined &&
      !disk.origin(childOf(repository.root, '.gitignore')));
  const isTaken = (path: string): boolean => {
    if (disk.written(path) !== undefined || disk.origin(path) !== path)
      return ignoresNothing || !ifSeen(() => facts.ignores(repository, path));
    const [change] = ifSeen(() => facts.changes(repository, path)) ?? [];
    return change !== undefined && (change.state !== 'ignored' || ignoresNothing);
  };
  const inside = (folder: string): string[] => [
    ...disk
      .list(folder)
      .map(({ name }) => childOf(folder, name))
      .filter(setting.isSecret),
    ...disk.madeUnder(folder),
    ...setting.holders().filter((path) => isWithin(path, folder)),
  ];
  for (const named of pathspecs.filter(isKnown).map((each) => git.pathOf(each))) {
    const isFolder = disk.type(named) === 'directory';
    for (const path of new Set(isFolder ? inside(named) : [named])) {
      if (disk.type(path) !== 'file' || ((isFolder || setting.isSecret(path)) && !isTaken(path))) continue;
      const content = reads(run.frame, path);
      run.emit({
        kind: 'vcs',
        action: 'stage',
        detail: `would add ${shortPath(path, setting.places)} to git`,
        outgoing: outgoing(run.frame, { content }),
      });
    }
  }
}
