import { type RealFacts, realFacts } from '../facts/real.ts';
import type { Leave } from '../model/source.ts';
import { readLeave } from '../state/leave.ts';
import { findProject, type Machine, type Project } from './machine.ts';
import { activePolicy } from './policies.ts';
import type { World } from './world.ts';

export interface Site {
  readonly world: World;
  readonly project: Project | undefined;
  readonly notices: readonly string[];
}

export interface SiteOptions {
  readonly facts?: RealFacts;
  /** False for a command that only reports, and so writes nothing. */
  readonly stores?: boolean;
}

/** This machine, as an agent that was started in `startDir` meets it. */
export function siteAt(
  machine: Machine,
  startDir: string | undefined,
  { facts = realFacts(machine.env), stores }: SiteOptions = {},
): Site {
  const { home, state, env, parts } = machine;
  const project = findProject(facts, home, startDir);
  const { policy, notices } = activePolicy(machine, project, { stores });
  const now = Date.now();
  let own: Leave | undefined;
  const leave = (): Leave => {
    if (!own) {
      const all = readLeave(state, now);
      own = {
        ...all,
        exceptions: all.exceptions.filter((each) => each.project === undefined || each.project === project?.id),
      };
    }
    return own;
  };
  return {
    project,
    notices,
    world: { policy, facts, env, now, leave, search: parts.search, places: { home, state, project: project?.root } },
  };
}
