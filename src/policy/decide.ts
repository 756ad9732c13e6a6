import type { Decision, Match, Tally } from '../model/decision.ts';
import type { Intent } from '../model/intent.ts';
import type { Leave } from '../model/source.ts';
import { severity, strictest } from '../model/verdict.ts';
import { nearestTemplate } from './commands.ts';
import type { Condition, Policy, Rule } from './compiled.ts';
import { afterKey, amountOf, type History, reached, tally } from './limits.ts';
import { holds, leavesOf, type Subject } from './match.ts';
import { editFor } from './rewrite.ts';
import { mentionsOf } from './triggers.ts';

/** All that a decision depends on, besides the policy and the intents. */
export interface Circumstances extends Subject {
  readonly now: number;
  /** These are functions because most decisions need neither. */
  history(): History;
  leave(): Leave;
}

/** In a script, what cannot be resolved is ordinary. Only a rule that names `inScript` hears of it. */
const hears = (rule: Rule, intent: Intent): boolean =>
  !(intent.kind === 'unknown' && intent.inScript) ||
  leavesOf(rule.when).some(({ leaf }) => leaf.op === 'flag' && leaf.key === 'inScript');

export function matchingIntents(rule: Rule, intents: readonly Intent[], subject: Subject): Intent[] {
  return intents.filter((intent) => holds(rule.when, intent, subject, rule.verdict !== 'allow') && hears(rule, intent));
}

function standingOf(policy: Policy, rule: Rule, intent: Intent, circumstances: Circumstances): Match['standing'] {
  if (rule.locked) return rule.monitor ? 'monitored' : 'enforced';
  const { pausedUntil = 0, exceptions } = circumstances.leave();
  const excuses = (when: Condition): boolean => holds(when, intent, circumstances, false) === true;
  const allowed =
    intent.kind !== 'unknown' &&
    policy.rules.some((each) => each.verdict === 'allow' && !each.monitor && excuses(each.when));
  const current = exceptions.filter(
    ({ rule: id, until = Number.POSITIVE_INFINITY }) => id === rule.id && until > circumstances.now,
  );
  if (allowed || current.some(({ when }) => when === undefined || excuses(when as Condition))) return 'excepted';
  if (pausedUntil > circumstances.now) return 'paused';
  return policy.monitor || rule.monitor ? 'monitored' : 'enforced';
}

function templateNote(rule: Rule, { commands }: Intent, { search }: Subject): string | undefined {
  const templates = leavesOf(rule.when).flatMap(({ leaf, negated }) =>
    leaf.op === 'template' && negated ? leaf.templates : [],
  );
  const command = commands.at(-1);
  return command && templates.length > 0 ? nearestTemplate(templates, command, search) : undefined;
}

/** The one place where verdicts are made. It reads no disk, clock or environment. */
export function decide(given: Policy, all: readonly Intent[], circumstances: Circumstances): Decision {
  const { args, now, tool } = circumstances;
  const policy = given.triggered
    ? { ...given, rules: [...given.rules, ...given.triggered(mentionsOf(all, tool))] }
    : given;
  // A shell call is the commands in it, so that a rule against the tool can be excepted command by command.
  const intents = all.some(({ kind }) => kind === 'run') ? all.filter(({ kind }) => kind !== 'call') : all;
  const matches: Match[] = [];
  const tallies: Tally[] = [];
  for (const rule of policy.rules) {
    const { limit, after } = rule;
    if (after && intents.some((intent) => holds(after.when, intent, circumstances, true)))
      tallies.push(tally(afterKey(rule), 1, now, after.windowMs));
    const matched = rule.verdict === 'allow' ? [] : matchingIntents(rule, intents, circumstances);
    if (matched.length === 0) continue;
    if (limit && !limit.repeats) tallies.push(tally(rule.id, amountOf(rule, args) || 0, now, limit.windowMs));
    const past = limit || after ? reached(rule, args, circumstances.history(), now) : '';
    if (past === undefined) continue;
    for (const intent of matched) {
      const edit = rule.rewrite && editFor(rule, intent, args);
      if (edit && edit.fields.length + edit.splices.length === 0) continue;
      const note = past || templateNote(rule, intent, circumstances);
      matches.push({
        rule,
        intent,
        standing: standingOf(policy, rule, intent, circumstances),
        ...(note && { note }),
        ...(edit && { edit }),
      });
    }
  }
  const weight = ({ rule, standing, intent }: Match): number =>
    (standing === 'enforced' ? 100 : 0) + severity(rule.verdict) * 10 + (rule.locked ? 2 : 0) + (intent.detail ? 1 : 0);
  matches.sort((a, b) => weight(b) - weight(a));
  return {
    verdict: strictest(matches.filter(({ standing }) => standing === 'enforced').map(({ rule }) => rule.verdict)),
    matches,
    tallies,
  };
}
