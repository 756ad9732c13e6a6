import { childOf, shortPath } from '../../model/paths.ts';
import { isKnown } from '../../model/text.ts';
import { ifSeen } from '../files/disk.ts';
import { reads } from '../files/effects.ts';
import { outgoing } from '../outgoing.ts';
import type { Git } from './context.ts';

/** Follows files into the index, from where the next commit takes them. In a folder, only its own secret files are looked for. */
export function stages(git: Git, pathspecs: readonly string[]): void {
  const { run, facts, repository } = git;
  const { disk, setting } = run.frame.analysis;
  const isTaken = (path: string): boolean => {
    const [change] = ifSeen(() => facts.changes(repository, path)) ?? [];
    return (
      disk.written(path) !== undefined ||
      disk.origin(path) !== path ||
      (change !== undefined && (change.state !== 'ignored' || run.has('--force')))
    );
  };
  for (const named of pathspecs.filter(isKnown).map((each) => git.pathOf(each))) {
    const inside = disk.list(named).map(({ name }) => childOf(named, name));
    const files =
      disk.type(named) === 'directory'
        ? inside.filter(
            (path) =>
              setting.isSecret(disk.origin(path) ?? path) ||
              (disk.written(path) !== undefined && !setting.isSecret(path)),
          )
        : [named];
    for (const path of files.filter(
      (each) => disk.type(each) === 'file' && (!setting.isSecret(each) || isTaken(each)),
    )) {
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
