import { dirname } from 'node:path/posix';
import type { Change, GitFacts, Repository } from '../../model/facts.ts';
import { isWithin } from '../../model/paths.ts';
import { isKnown } from '../../model/text.ts';
import { listedPaths } from '../files/effects.ts';
import { isHere, locate } from '../files/locate.ts';
import { assess, type Losses } from '../files/loss.ts';
import type { Effects } from '../programs/program.ts';
import type { Run } from '../programs/run.ts';
import { patternMatcher } from '../shell/patterns.ts';
import { type GitProgress, pendingChanges, progressOf } from './progress.ts';

/** One git command, in the repository that it is for. */
export class Git {
  readonly facts: GitFacts;
  readonly progress: GitProgress;

  constructor(
    readonly run: Run,
    readonly repository: Repository,
    readonly cwd: string,
  ) {
    this.facts = run.frame.analysis.setting.facts.git;
    this.progress = progressOf(run.frame.analysis, repository);
  }

  get branch(): string | undefined {
    return this.progress.branch ?? this.facts.branch(this.repository);
  }

  pathOf(pathspec: string): string {
    const fromTop = /^:(\/|\(top\))/.test(pathspec);
    return locate(
      { ...this.run.frame, cwd: fromTop ? this.repository.root : this.cwd },
      pathspec.replace(/^:(\/|\([^)]*\))/, '') || '.',
      false,
    ).path;
  }

  /** The pending changes that pathspecs select. One that is not resolved may select any. */
  changes(given: readonly string[] = [':/']): Change[] {
    const pathspecs = given.flatMap((each) => (isKnown(each) ? each : (listedPaths(this.run.frame, each) ?? ':/')));
    const excluded = /^:([!^]|\(exclude\))/;
    const selects = (pathspec: string): ((change: Change) => boolean) => {
      const path = this.pathOf(pathspec.replace(excluded, ''));
      const matcher = /[*?[]/.test(pathspec) ? patternMatcher(path) : undefined;
      return (change) => isWithin(change.path, path) || Boolean(matcher?.test(change.path));
    };
    const [taken, left] = [false, true].map((out) =>
      pathspecs.filter((each) => excluded.test(each) === out).map(selects),
    );
    const [only = ''] = pathspecs;
    const narrow = pathspecs.length === 1 && !/[*?[:]/.test(only) && isWithin(this.pathOf(only), this.repository.root);
    return pendingChanges(
      this.run.frame.analysis,
      this.repository,
      narrow ? this.pathOf(only) : this.repository.root,
    ).filter(
      (change) =>
        (given.length > 0 && pathspecs.length === 0
          ? false
          : taken?.length === 0 || taken?.some((test) => test(change))) && !left?.some((test) => test(change)),
    );
  }

  /** Whether each pathspec names one file. */
  namesFiles(pathspecs: readonly string[]): boolean {
    const { disk, globbed } = this.run.frame.analysis;
    return (
      pathspecs.length > 0 &&
      pathspecs.every(
        (each) =>
          isKnown(each) && !/[*?]|^:/.test(each) && !globbed.has(each) && disk.type(this.pathOf(each)) !== 'directory',
      )
    );
  }

  /** Reports what the command throws away. */
  discards(sweep: boolean, look: (losses: Losses) => void): void {
    const { frame } = this.run;
    const { zone } = locate(frame, this.repository.root, true);
    const loss = zone === 'temporary' ? ({ loses: 'rebuildable' } as const) : assess(frame.analysis, 'discard', look);
    this.run.emit({ kind: 'vcs', action: 'discard', zone, sweep, ...loss });
  }
}

/** The run, in the folder that its `-C` options lead to. */
export const placed = (run: Run): Run => run.values('--directory').reduce((each, folder) => each.in(folder), run);

export function open(outer: Run): Git | undefined {
  const run = placed(outer);
  const gitDir = run.value('--git-dir') ?? (run.state.variables.has('GIT_DIR') ? run.variable('GIT_DIR') : undefined);
  const at = locate(run.frame, run.value('--work-tree') ?? (gitDir ? dirname(gitDir) : '.'), true);
  const real = isHere(at) ? run.frame.analysis.disk.onlyCopy(at.path) : undefined;
  // A folder that this call made holds none of the enclosing repository's work.
  const repository = real === undefined ? undefined : run.frame.analysis.setting.facts.git.repository(real);
  return repository && real ? new Git(run, repository, real) : undefined;
}

export const inRepository =
  (effects: (git: Git) => void): Effects =>
  (run) => {
    const git = open(run);
    if (git) effects(git);
  };

/** For a command that can lose work: a repository that cannot be looked at is an unknown. */
export const discarding =
  (applies: (run: Run) => boolean, effects: (git: Git) => void): Effects =>
  (run) => {
    if (!applies(run)) return;
    const git = open(run);
    const at = locate(placed(run).frame, '.', true);
    if (git) effects(git);
    else if (!isHere(at) && at.zone !== 'temporary' && !run.frame.machine?.disposable) {
      run.emit({
        kind: 'unknown',
        action: 'target',
        destructive: true,
        detail: `would run ${run.title} in a repository that cannot be looked at`,
      });
    }
  };
