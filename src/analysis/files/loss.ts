import { basename } from 'node:path/posix';
import { type Change, type Repository, Unseen } from '../../model/facts.ts';
import { type Effect, LOSSES, type Loss } from '../../model/intent.ts';
import { childOf, isWithin, shortPath } from '../../model/paths.ts';
import { plural, some } from '../../model/text.ts';
import { pendingChanges } from '../git/progress.ts';
import type { Analysis, Setting } from '../scope.ts';
import { walk } from './disk.ts';
import { projectRootOf, zoneOf } from './zones.ts';

export type LossFacts = Pick<Effect, 'loses' | 'unsaved' | 'detail'>;

type State = Change['state'] | 'unsaved';

/** The parts of `.git` without which the history, or the way to it, is gone. */
const HISTORY = /^\.git(\/(objects|refs|logs|packed-refs|HEAD|modules|worktrees)(\/.*)?)?$/;

/** File systems stamp files with a coarser clock than the one that stamps a call. */
const CLOCK_SLACK_MS = 50;

/** Adds up what one effect would take away. */
export class Losses {
  private worst: Loss = 'nothing';
  private readonly files = new Map<string, State>();
  private readonly own = new Set<string>();
  private readonly history: string[] = [];

  private readonly setting: Setting;

  constructor(private readonly analysis: Analysis) {
    this.setting = analysis.setting;
  }

  private reach(loss: Loss): void {
    if (LOSSES.indexOf(loss) > LOSSES.indexOf(this.worst)) this.worst = loss;
  }

  private isOwn(path: string): boolean {
    const since = this.setting.madeAt(path);
    return since !== undefined && (this.setting.facts.stat(path)?.born ?? 0) >= since - CLOCK_SLACK_MS;
  }

  private isRebuildable(path: string, root: string | undefined): boolean {
    return root !== undefined && this.setting.isRebuildable(path.slice(root.length + 1));
  }

  private file(path: string, state: State): void {
    if (this.isOwn(path)) this.own.add(path);
    else this.files.set(path, state);
    this.reach(this.own.has(path) ? 'own' : 'unsaved');
  }

  /** Files that git knows nothing of. */
  private loose(path: string, state: State, root: string | undefined): void {
    const { facts } = this.setting;
    const visit = (each: string, type: string | undefined): boolean => {
      if (this.isRebuildable(each, root)) this.reach('rebuildable');
      else if (type === 'file' || type === 'link') this.file(each, state);
      else if (type === 'directory') return !this.nestedRepository(each);
      return false;
    };
    if (visit(path, facts.stat(path)?.type)) walk(facts, path, visit);
  }

  private nestedRepository(path: string): boolean {
    const { facts } = this.setting;
    const repository = facts.stat(childOf(path, '.git')) && facts.git.repository(path);
    if (repository?.root !== path) return false;
    this.inRepository(repository, path);
    return true;
  }

  private inRepository(repository: Repository, path: string): void {
    const { facts } = this.setting;
    const relative = path.slice(repository.root.length + 1);
    if (HISTORY.test(relative) && !relative.endsWith('.lock')) {
      this.commits(`the history of ${shortPath(repository.root, this.setting.places)}`, path);
    } else if (relative.startsWith('.git/')) {
      if (!relative.endsWith('.lock')) this.loose(path, 'unsaved', repository.root);
    } else {
      this.reach(this.isRebuildable(path, repository.root) ? 'rebuildable' : 'saved');
      for (const change of pendingChanges(this.analysis, repository, path)) {
        this.change(repository, isWithin(path, change.path) ? { ...change, path } : change);
      }
      for (const each of facts.git.unwatched(repository))
        if (isWithin(each, path)) this.change(repository, { path: each, state: 'modified' });
      for (const submodule of this.submodules(repository))
        if (isWithin(submodule, path)) this.nestedRepository(submodule);
      if (path === repository.root && isWithin(repository.commonDir, path)) {
        const unpushed = facts.git.unpushed(repository);
        if (unpushed.length > 0) this.commits(`${plural(unpushed.length, 'commit')} that no remote has`, path);
      }
    }
  }

  private submodules({ root }: Repository): string[] {
    const text = this.setting.facts.readText(childOf(root, '.gitmodules')) ?? '';
    return [...text.matchAll(/^[ \t]*path[ \t]*=[ \t]*(\S(?:.*\S)?)/gm)].map(([, path = '']) => childOf(root, path));
  }

  /** History, which no backup of files covers. */
  commits(what: string, path?: string): void {
    const own = path !== undefined && this.isOwn(path);
    if (!own) this.history.push(what);
    this.reach(own ? 'own' : 'unsaved');
  }

  /** One entry of git's status is thrown away. */
  change({ root }: Repository, { path, state }: Change): void {
    if (state !== 'modified') this.loose(path, state, root);
    else if (this.setting.facts.stat(path)) this.file(path, state);
  }

  /** All that stands at a real path is thrown away. */
  path(path: string): void {
    const { setting } = this;
    const info = setting.facts.stat(path);
    if (!info || info.type === 'other' || (info.type === 'file' && info.size === 0)) return;
    const zone = zoneOf(setting, path);
    if (zone === 'device' || (zone !== 'project' && info.type === 'link')) return;
    const repository = zone === 'temporary' ? undefined : setting.facts.git.repository(path);
    if (zone === 'temporary') this.reach('rebuildable');
    else if (repository) this.inRepository(repository, path);
    else this.loose(path, 'unsaved', projectRootOf(setting, path));
  }

  summary(verb: string): LossFacts {
    const unsaved = [...this.files.keys(), ...this.own];
    const counts = new Map<State, number>();
    for (const state of this.files.values()) counts.set(state, (counts.get(state) ?? 0) + 1);
    const kinds = (['modified', 'untracked', 'ignored', 'unsaved'] as const)
      .filter((state) => counts.has(state))
      .map((state) => `${counts.get(state)} ${state}`);
    const names = [...this.files.keys()].slice(0, 4).map((path) => shortPath(path, this.setting.places));
    const files =
      names.length > 0 ? [`${listed(kinds)} ${this.files.size === 1 ? 'file' : 'files'}: ${some(names)}`] : [];
    const parts = [...this.history, ...files];
    return {
      loses: this.worst,
      ...(unsaved.length > 0 && { unsaved }),
      ...(parts.length > 0 && { detail: `would ${verb} ${parts.join(', and ')}` }),
    };
  }
}

const listed = (items: readonly string[]): string =>
  items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;

/** Works out a loss. A look that cannot be finished gives the loss `unknown`, with the cause. */
export function assess(analysis: Analysis, verb: string, look: (losses: Losses) => void): LossFacts {
  const losses = new Losses(analysis);
  try {
    look(losses);
    return losses.summary(verb);
  } catch (error) {
    if (error instanceof Unseen) return { loses: 'unknown', detail: `could not be checked: ${error.message}` };
    throw error;
  }
}

/** On another machine only the name can tell what a path holds. */
export function lossByName(setting: Setting, path: string): Loss {
  const disposable = setting.isTemporary(path) || setting.isRebuildable(path.replace(/^\W+/, ''));
  return disposable || /\.(log|pid|lock|sock|tmp)$/.test(basename(path)) || /\/(tmp|cache)(\/|$)/.test(path)
    ? 'rebuildable'
    : 'unknown';
}
