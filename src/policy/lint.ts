import { INTENT_KINDS } from '../model/intent.ts';
import { words } from '../model/text.ts';
import type { Compiled } from './compile.ts';
import type { Condition, Rule } from './compiled.ts';
import type { Problem, Source } from './document.ts';
import { KEYS } from './keys.ts';
import { leavesOf } from './match.ts';
import { didYouMean, distance } from './suggest.ts';

/** The kinds of intent for which a condition can hold. */
function kindsOf(condition: Condition): readonly string[] {
  if (condition.op === 'all')
    return condition.of.map(kindsOf).reduce((kinds, next) => kinds.filter((kind) => next.includes(kind)), INTENT_KINDS);
  if (condition.op === 'any') return condition.of.flatMap(kindsOf);
  if (condition.op === 'content') return condition.key === 'result' ? ['result'] : ['network', 'send'];
  if (condition.op === 'text' && condition.key === 'intent') return condition.patterns;
  return ('key' in condition && KEYS[condition.key]?.on) || INTENT_KINDS;
}

function contradiction(condition: Condition): string | undefined {
  if (condition.op === 'arg') {
    const { min, above, max, below } = condition.test;
    return (min ?? above ?? Number.NaN) > (max ?? below ?? Number.NaN)
      ? `no number is in the range of "${condition.path.join('.')}"`
      : undefined;
  }
  if (condition.op === 'any')
    return condition.of.length === 0
      ? '"any" is empty'
      : condition.of.every(contradiction)
        ? condition.of.map(contradiction)[0]
        : undefined;
  if (condition.op !== 'all') return undefined;
  const parts = condition.of.map((each) => JSON.stringify(each));
  if (condition.of.some((each) => each.op === 'not' && parts.includes(JSON.stringify(each.of))))
    return 'it asks for a thing and for its opposite';
  return condition.of.map(contradiction).find(Boolean);
}

const KNOWN: Readonly<Record<string, string[]>> = {
  tool: words(
    'Bash Monitor PowerShell Read Write Edit MultiEdit NotebookEdit Delete Grep Glob WebFetch WebSearch Agent Task apply_patch',
  ),
  action:
    words(`program builtin downloaded create overwrite append edit mkdir link permissions unpack remove move discard push stage commit delete change
    apply publish unpublish persist halt damage stop fork-bomb remove-entry disable-hooks subvert add-hook unseen person-only target syntax code interactive limit
    connect resource prompt sampling elicitation`),
  method: words('GET HEAD POST PUT PATCH DELETE OPTIONS'),
};

/** These keys take any text, so only a near miss of a known value is taken for a slip. */
const misspellings = ({ when }: Rule): string[] =>
  leavesOf(when).flatMap(({ leaf }) => {
    const known = (leaf.op === 'text' && KNOWN[leaf.key]) || [];
    const strange =
      leaf.op === 'text'
        ? leaf.patterns.filter(
            (each) => !/[*?!]|^mcp__/.test(each) && !known.some((value) => value.toLowerCase() === each),
          )
        : [];
    return strange.flatMap((each) =>
      known.some((value) => distance(each, value.toLowerCase()) === 1)
        ? `"${each}" is not known.${didYouMean(each, known)}`
        : [],
    );
  });

function whyNever({ when, verdict }: Rule, written: Readonly<Record<string, unknown>>): string | undefined {
  const empty = Object.keys(written).find(
    (key) => key !== 'not' && key !== 'all' && Array.isArray(written[key]) && written[key].length === 0,
  );
  const kinds = kindsOf(when);
  if (empty) return `"${empty}" is an empty list`;
  if (kinds.length === 0) return 'no one intent has all these keys. They are joined by "and"; use "any" for "or"';
  if (verdict === 'allow' && kinds.every((kind) => kind === 'unknown')) return 'an allow rule never excepts an unknown';
  return contradiction(when);
}

/** Mistakes that leave a policy usable, and not what its writer meant. */
export function lintPolicy({ policy, merged, usedLists }: Compiled, own: readonly Source[]): Problem[] {
  const rules = policy.rules.flatMap((rule) => {
    const placed = merged.rules.get(rule.id);
    const why = placed && own.includes(placed.source) && whyNever(rule, placed.value.when);
    const messages = [
      ...(why ? [`"${rule.id}" can never match: ${why}.`] : []),
      ...(placed && own.includes(placed.source) ? misspellings(rule) : []),
    ];
    return messages.flatMap(
      (message) => placed?.source.problem(['rules', placed.index, 'when'], message, { fatal: false }) ?? [],
    );
  });
  const lists = own.flatMap((source) =>
    Object.keys(source.document.lists ?? {}).flatMap((name) => {
      const others = [...merged.lists]
        .filter(([other, items]) => usedLists.has(other) || items.some((item) => !own.includes(item.source)))
        .map(([other]) => other);
      // A list may be meant for a layer that is not in sight, so only a near miss is a mistake.
      const hint = others.includes(name) ? '' : didYouMean(name, others);
      return hint
        ? source.problem(['lists', name], `no rule uses the list "${name}".${hint}`, { fatal: false, atKey: true })
        : [];
    }),
  );
  return [...rules, ...lists];
}
