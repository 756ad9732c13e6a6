import { analyse } from '../analysis/analyse.ts';
import { projectRootOf } from '../analysis/files/zones.ts';
import type { Setting } from '../analysis/scope.ts';
import type { Decision } from '../model/decision.ts';
import type { Arguments, Call } from '../model/event.ts';
import type { Environment, Facts, Places } from '../model/facts.ts';
import type { Intent } from '../model/intent.ts';
import { isWithin } from '../model/paths.ts';
import type { Leave } from '../model/source.ts';
import { callOf } from '../model/tools.ts';
import type { Policy } from '../policy/compiled.ts';
import { type Circumstances, decide } from '../policy/decide.ts';
import type { History } from '../policy/limits.ts';
import { fixedPathOf, matchesPath, matchesRelative } from '../policy/patterns.ts';
import { applyEdits } from '../policy/rewrite.ts';
import type { Search } from '../policy/values.ts';

/** All that a call is judged against. Judging changes none of it. */
export interface World {
  readonly policy: Policy;
  readonly facts: Facts;
  readonly places: Places;
  readonly env: Environment;
  readonly search: Search;
  readonly now: number;
  readonly agent?: string;
  readonly madeAt?: (path: string) => number | undefined;
  readonly history?: () => History;
  readonly leave?: () => Leave;
}

export interface Judgement extends Decision {
  readonly intents: readonly Intent[];
  /** The arguments after every rewrite. The intents are those of the call with these. */
  readonly rewritten?: Arguments;
}

export function settingOf({ policy, facts, places, env, madeAt }: World): Setting {
  // A home that lies in a temporary folder, as in a container, is still a home.
  const inHome = policy.temporary.filter(
    (pattern) => !matchesPath([{ ...pattern, excludes: false }], places.home, places, false) || pattern.base === 'home',
  );
  return {
    facts,
    places,
    env,
    madeAt: madeAt ?? (() => undefined),
    isRebuildable(relative) {
      const matching = policy.rebuildable.filter(
        (pattern) =>
          (pattern.base === 'any' || fixedPathOf(pattern, places)) && matchesRelative(pattern, relative, false),
      );
      return matching.length > 0 && !matching.some(({ excludes }) => excludes);
    },
    isTemporary: (path) => matchesPath(isWithin(path, places.home) ? inHome : policy.temporary, path, places, false),
  };
}

export function circumstancesOf(
  world: World,
  setting: Setting,
  { tool, args }: Pick<Call, 'tool' | 'args'>,
): Circumstances {
  const {
    agent,
    places,
    search,
    now,
    history = () => ({ tallies: [], repeats: 0 }),
    leave = () => ({ exceptions: [] }),
  } = world;
  return { tool, args, agent, places, search, now, history, leave, projectOf: (path) => projectRootOf(setting, path) };
}

const MOST_REWRITES = 5;

/** Analyses a call and decides on it. A rewritten call is judged again, as if the agent had written it so. */
export function judge(call: Call, world: World, round = 0): Judgement {
  const setting = settingOf(world);
  const intents = analyse(call, setting);
  const decision = decide(world.policy, intents, circumstancesOf(world, setting, call));
  const enforced = decision.matches.filter(({ standing }) => standing === 'enforced');
  const rewrites = enforced.filter(({ rule }) => rule.verdict === 'rewrite');
  if (decision.verdict === 'deny' || rewrites.length === 0) return { ...decision, intents };

  // A rewrite that cannot be made, or that another rule undoes, must not let the call through as it is.
  const stuck = rewrites.find(({ edit }) => !edit || round >= MOST_REWRITES);
  if (stuck) {
    const note = stuck.edit
      ? 'The rules that rewrite this call disagree.'
      : 'The rule changes this command, and cannot reach it inside a script or a string. Run it directly.';
    return {
      ...decision,
      intents,
      verdict: 'deny',
      matches: [{ ...stuck, note }, ...decision.matches.filter((match) => match !== stuck)],
    };
  }
  const args = applyEdits(
    call.args,
    rewrites.flatMap(({ edit }) => edit ?? []),
  );
  const again = judge({ ...call, ...callOf(call.tool, args, call.cwd) }, world, round + 1);
  if (again.verdict === 'deny') return again;
  const lockedAsks = enforced.filter(({ rule }) => rule.locked && rule.verdict === 'ask');
  const verdict = again.verdict === 'ask' || lockedAsks.length > 0 ? 'ask' : 'rewrite';
  const matches =
    again.verdict === 'ask' ? [...again.matches, ...rewrites] : [...lockedAsks, ...rewrites, ...again.matches];
  return { ...again, verdict, matches, rewritten: again.rewritten ?? args };
}
