import { statSync } from 'node:fs';
import { realFacts } from '../facts/real.ts';
import { trustFile } from '../state/trust.ts';
import { type Assembled, assemblePolicy } from './assemble.ts';
import { findProject, type Machine, type Project } from './machine.ts';
import { POLICY_NAMES } from './policies.ts';
import { worldAt } from './sites.ts';
import type { World } from './world.ts';

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  } catch {
    return 'unreadable';
  }
}

/** A project as a long-lived process meets it. The policy is compiled again only when one of its files has changed. */
export class LiveSite {
  readonly project: Project | undefined;
  private stamps = new Map<string, string>();
  private assembled: Assembled | undefined;
  private readonly told = new Set<string>();

  constructor(
    readonly machine: Machine,
    readonly folder: string,
    private readonly onNotice: (text: string) => void,
  ) {
    this.project = findProject(realFacts(machine.env), machine.home, folder);
  }

  /** Tells the person something, once. */
  notice(text: string): void {
    if (this.told.has(text)) return;
    if (this.told.size > 1000) this.told.clear();
    this.told.add(text);
    this.onNotice(text);
  }

  current(): Assembled {
    if (this.assembled && [...this.stamps].every(([path, stamp]) => stampOf(path) === stamp)) return this.assembled;
    const { machine, project } = this;
    const stamps = new Map<string, string>();
    const note = (path: string): void => void stamps.set(path, stamps.get(path) ?? stampOf(path));
    for (const folder of [machine.managed, machine.state, ...(project ? [`${project.root}/.interlock`] : [])])
      for (const name of POLICY_NAMES) note(`${folder}/${name}`);
    if (project) note(trustFile(machine.state, project.id));
    this.assembled = assemblePolicy(machine, project, { note, keeps: true });
    this.stamps = stamps;
    for (const text of this.assembled.notices) this.notice(text);
    return this.assembled;
  }

  /** Files and git are looked at afresh. A result is checked under the policy that the latest call met. */
  world(isCall: boolean): World {
    const { policy } = (isCall ? undefined : this.assembled) ?? this.current();
    return worldAt(this.machine, this.project, policy, realFacts(this.machine.env));
  }
}
