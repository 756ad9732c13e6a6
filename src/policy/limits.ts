import type { Tally } from '../model/decision.ts';
import type { Arguments } from '../model/event.ts';
import type { Intent } from '../model/intent.ts';
import { spellDuration } from '../model/time.ts';
import type { Rule } from './compiled.ts';
import { numberOf, valuesAt } from './values.ts';

/** What the agent session did before this call. */
export interface History {
  readonly tallies: readonly Tally[];
  /** How many times running this very call came just before. */
  readonly repeats: number;
}

export const tally = (rule: string, amount: number, now: number, windowMs: number | undefined): Tally => ({
  rule,
  at: now,
  amount,
  ...(windowMs && { until: now + windowMs }),
});

export const afterKey = ({ id }: Rule): string => `${id} after`;

const standing = ({ tallies }: History, key: string, now: number): Tally[] =>
  tallies.filter(({ rule, until = Number.POSITIVE_INFINITY }) => rule === key && until > now);

/** What a call counts for. A negative amount frees no budget, and one that is no number is over any. */
export function talliesOf({ id, limit }: Rule, args: Arguments, matched: readonly Intent[], now: number): Tally[] {
  if (!limit || limit.repeats) return [];
  const { sum, counts, windowMs } = limit;
  if (counts === 'hosts')
    return [...new Set(matched.flatMap(({ host }) => host ?? []))].map((host) => ({
      ...tally(id, 1, now, windowMs),
      host,
    }));
  const amounts =
    counts === 'bytes'
      ? [Buffer.byteLength(JSON.stringify(args))]
      : sum
        ? valuesAt(args, sum.split('.')).map(numberOf)
        : [1];
  return [
    tally(
      id,
      amounts.reduce((total, amount) => total + Math.abs(amount), 0),
      now,
      windowMs,
    ),
  ];
}

/** Whether a rule with `limit` or `after` acts on a call that its `when` matches: what to say if so, else undefined. */
export function reached(rule: Rule, own: readonly Tally[], history: History, now: number): string | undefined {
  const { limit, after } = rule;
  if (
    after &&
    !standing(history, afterKey(rule), now).some(({ amount, at }) => amount > 0 && now - at >= (after.graceMs ?? 0))
  )
    return undefined;
  if (!limit) return 'It follows an earlier call of this session that the rule watches for.';
  if (limit.repeats)
    return history.repeats >= limit.max ? `The same call has been made ${history.repeats} times running.` : undefined;
  const all = [...standing(history, rule.id, now), ...own];
  const total =
    limit.counts === 'hosts'
      ? new Set(all.map(({ host }) => host)).size
      : all.reduce((sum, { amount }) => sum + amount, 0);
  const window = limit.windowMs ? `in ${spellDuration(limit.windowMs)}` : 'in one session';
  if (total <= limit.max) return undefined;
  return limit.sum
    ? `"${limit.sum}" would add up to ${total}; the limit is ${limit.max} ${window}.`
    : `The limit is ${limit.max} ${limit.counts ?? 'such calls'} ${window}.`;
}
