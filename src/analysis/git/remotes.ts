import { basename } from 'node:path/posix';
import { isKnown } from '../../model/text.ts';
import { makesDirectory } from '../files/effects.ts';
import { locate } from '../files/locate.ts';
import { connects, parseAddress } from '../network.ts';
import type { Run } from '../programs/run.ts';
import { type Git, open, placed } from './context.ts';

/** The host of a git URL. Undefined for a path. */
const hostOf = (url: string): string | undefined =>
  /^(?!file:)\w[\w+]*:\/\//.test(url) ? parseAddress(url).host : /^(?:[^@/]+@)?([^:/]+):(?!\/\/)/.exec(url)?.[1];

function urlOf(git: Git | undefined, remote: string): string {
  return (git && !/[:/]/.test(remote) && git.facts.config(git.repository).get(`remote.${remote}.url`)) || remote;
}

export function contacts(run: Run, git = open(run), remote = run.operands[0] ?? 'origin'): void {
  const url = urlOf(git, remote);
  const host = hostOf(url);
  if (host) connects(run.frame, { host, sends: { credential: remote, published: run.operands.slice(1).join('\n') } });
}

export function clone(outer: Run): void {
  const run = placed(outer);
  const [url = '', folder = basename(url).replace(/\.git$/, '')] = run.operands;
  contacts(run, undefined, url);
  makesDirectory(run.frame, folder);
}

/** The branch on the remote that a push without a refspec goes to. */
function pushTarget(git: Git | undefined): string | undefined {
  const branch = git?.branch;
  if (!git || branch === undefined) return undefined;
  const config = git.facts.config(git.repository);
  return (
    (/^(upstream|tracking)$/.test(config.get('push.default') ?? '') && config.get(`branch.${branch}.merge`)) || branch
  );
}

export function push(run: Run): void {
  const git = open(run);
  const { holes } = run.frame.analysis;
  const [remote = 'origin', ...given] = run.operands;
  contacts(run, git, remote);
  const url = urlOf(git, remote);
  const isScratch = /^[./]/.test(url) && locate(placed(run).frame, url, true).zone === 'temporary';
  const fallback = git?.facts.defaultBranch(git.repository, remote);
  const everyBranch = run.has('--mirror', '--all');
  const refspecs = everyBranch
    ? ['*']
    : given.length > 0
      ? given
      : run.has('--tags')
        ? []
        : [pushTarget(git) ?? 'HEAD'];
  for (const refspec of refspecs) {
    // Git forces any refspec written as `+main`, even with no --force on the line.
    const [, plus, source = '', named = source] = /^(\+?)([^:]*)(?::(.*))?$/s.exec(refspec) ?? [];
    const deletes = run.has('--delete') || source === '';
    const force = deletes || plus === '+' || run.has('--force', '--force-with-lease', '--mirror', '--prune');
    const branch = (/^(HEAD|@)$/.test(named) ? git?.branch : named)?.replace(/^(refs\/)?heads\//, '');
    if (!deletes && isKnown(source)) git?.progress.pushed.push(source);
    if (branch === undefined || holes.whole(branch)) {
      if (force && !isScratch)
        run.emit({
          kind: 'unknown',
          action: 'target',
          destructive: true,
          detail: 'would overwrite or delete a remote branch that cannot be resolved',
        });
      continue;
    }
    const what = branch === '*' ? 'every branch' : holes.spell(branch);
    const detail = `would ${deletes ? 'delete' : force ? 'overwrite the history of' : 'push to'} ${what} on ${hostOf(url) ?? holes.spell(remote)}`;
    run.emit({
      kind: 'vcs',
      action: 'push',
      force,
      branch,
      defaultBranch: branch === '*' || branch === fallback,
      remote: !isScratch,
      detail,
    });
  }
}
