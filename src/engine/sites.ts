import { type RealFacts, realFacts } from '../facts/real.ts';
import type { Facts } from '../model/facts.ts';
import type { Leave } from '../model/source.ts';
import type { Policy } from '../policy/compiled.ts';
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

/** The world at this moment, under a policy that is already at hand. */
export function worldAt(machine: Machine, project: Project | undefined, policy: Policy, facts: Facts): World {
  const { home, state, env, parts } = machine;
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
  return { policy, facts, env, now, leave, search: parts.search, places: { home, state, project: project?.root } };
}

/** This machine, as an agent that was started in `startDir` meets it. */
export function siteAt(
  machine: Machine,
  startDir: string | undefined,
  { facts = realFacts(machine.env), stores }: SiteOptions = {},
): Site {
  const project = findProject(facts, machine.home, startDir);
  const { policy, notices } = activePolicy(machine, project, { stores });
  return { project, notices, world: worldAt(machine, project, policy, facts) };
}
