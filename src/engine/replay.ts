import { type RealFacts, realFacts } from '../facts/real.ts';
import type { Call } from '../model/event.ts';
import { oneLine } from '../model/text.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Policy } from '../policy/compiled.ts';
import type { LayerSources } from '../policy/layers.ts';
import { assemblePolicy } from './assemble.ts';
import { compileLayers } from './compiler.ts';
import { type Judgement, judge, type World } from './judge.ts';
import type { Machine, Project } from './machine.ts';
import { consequenceOf } from './messages.ts';
import { policyFileIn } from './policies.ts';
import { siteAt } from './worlds.ts';

export interface Tallied {
  readonly rule: string;
  readonly verdict: string;
  count: number;
  readonly examples: { call: string; consequence: string }[];
}

/** What has been looked at is kept for this many calls, so that memory stays flat however long the input is. */
const CALLS_PER_LOOK = 5_000;
const MOST_POLICIES = 100;

/** Monitor mode would hide the very thing that a replay is asked for. */
const enforcing = (policy: Policy): Policy => ({
  ...policy,
  monitor: false,
  rules: policy.rules.map((rule) => ({ ...rule, monitor: false })),
});

/** Judges past calls against today's files, and adds up the verdicts. It runs and stores nothing. */
export class Replay {
  calls = 0;
  readonly verdicts: Record<Verdict, number> = { allow: 0, rewrite: 0, ask: 0, deny: 0 };
  readonly rules = new Map<string, Tallied>();
  /** With a candidate policy: the calls whose verdict it changes. */
  readonly changes = new Map<string, Tallied>();
  private facts: RealFacts;
  private readonly policies = new Map<string, readonly [now: Policy, candidate: Policy | undefined]>();

  constructor(
    private readonly machine: Machine,
    private readonly examples: number,
    /** Takes the place of the layer that it is for. */
    private readonly candidate?: LayerSources,
  ) {
    this.facts = realFacts(machine.env);
  }

  private policiesFor(project: Project | undefined): readonly [Policy, Policy | undefined] {
    const own = project && policyFileIn(`${project.root}/.interlock`) ? project : undefined;
    let policies = this.policies.get(own?.root ?? '');
    if (!policies) {
      const { candidate } = this;
      const { policy, layers } = assemblePolicy(this.machine, own);
      const order = ['managed', 'user', 'project'].flatMap((layer) =>
        candidate?.layer === layer ? candidate : (layers.find((each) => each.layer === layer) ?? []),
      );
      policies = [enforcing(policy), candidate && enforcing(compileLayers(order).policy)];
      if (this.policies.size >= MOST_POLICIES) this.policies.clear();
      this.policies.set(own?.root ?? '', policies);
    }
    return policies;
  }

  private count(into: Map<string, Tallied>, verdict: string, { matches }: Judgement, call: Call, world: World): void {
    const enforced = matches.filter(({ standing }) => standing === 'enforced');
    const rule = enforced[0]?.rule.id ?? '';
    const tallied = into.get(`${verdict} ${rule}`) ?? { rule, verdict, count: 0, examples: [] };
    into.set(`${verdict} ${rule}`, tallied);
    tallied.count++;
    const text = oneLine(enforced[0]?.intent.source ?? call.tool, 300);
    if (tallied.examples.length < this.examples && !tallied.examples.some((each) => each.call === text))
      tallied.examples.push({ call: text, consequence: consequenceOf(enforced, world.places) });
  }

  add(call: Call, startDir: string | undefined, agent: string | undefined): void {
    if (this.calls % CALLS_PER_LOOK === CALLS_PER_LOOK - 1) this.facts = realFacts(this.machine.env);
    this.facts.renew();
    const site = siteAt(this.machine, startDir, {
      facts: this.facts,
      policyFor: (_, project) => ({ policy: this.policiesFor(project)[0], notices: [] }),
    });
    const world = { ...site.world, agent, leave: undefined };
    const [, policy] = this.policiesFor(site.project);
    const now = judge(call, world);
    const judgement = policy ? judge(call, { ...world, policy }) : now;
    this.calls++;
    this.verdicts[judgement.verdict]++;
    if (judgement.verdict !== 'allow') this.count(this.rules, judgement.verdict, judgement, call, world);
    if (judgement.verdict !== now.verdict)
      this.count(
        this.changes,
        `${now.verdict} -> ${judgement.verdict}`,
        judgement.verdict === 'allow' ? now : judgement,
        call,
        world,
      );
  }
}
