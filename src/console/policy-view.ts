import { stringify } from 'yaml';
import { spellException } from '../cli/allow.ts';
import { assemblePolicy } from '../engine/assemble.ts';
import { builtInLayer } from '../engine/compiler.ts';
import { LAYERS, type Layer } from '../model/decision.ts';
import type { RuleSource } from '../policy/document.ts';
import { type Merged, mergeLayers, type Placed } from '../policy/layers.ts';
import { readLeave } from '../state/leave.ts';
import type { PolicyRule, PolicyView } from './api.ts';
import type { Place } from './place.ts';

function ruleOf(
  { value, layer }: Placed<RuleSource>,
  overlay: Pick<PolicyRule, 'replaces' | 'disabledBy'>,
): PolicyRule {
  const { id, verdict, locked = false, mode, reason } = value;
  const yaml = stringify(value, { lineWidth: 100, aliasDuplicateObjects: false });
  return { id, verdict, layer, locked, monitored: mode === 'monitor', reason, yaml, ...overlay };
}

/** The rules in force, and those that a higher layer has switched off. It lays on one layer at a time to see what each does. */
function rulesOf(steps: readonly { layer: Layer; merged: Merged }[]): PolicyRule[] {
  const rules = new Map<string, PolicyRule>();
  let below: Merged['rules'] = new Map();
  for (const { layer, merged } of steps) {
    for (const [id, placed] of below) if (!merged.rules.has(id)) rules.set(id, ruleOf(placed, { disabledBy: layer }));
    for (const [id, placed] of merged.rules)
      if (placed.layer === layer) rules.set(id, ruleOf(placed, { replaces: rules.get(id)?.layer }));
    below = merged.rules;
  }
  return [...rules.values()];
}

export function policyView(place: Place): PolicyView {
  const { machine, project } = place;
  const { policy, merged, layers, statuses, notices } = assemblePolicy(machine, project);
  const all = [builtInLayer(), ...layers];
  const { exceptions } = readLeave(machine.state, Date.now());
  return {
    hash: policy.hash,
    mode: merged.mode,
    rules: rulesOf(all.map(({ layer }, index) => ({ layer, merged: mergeLayers(all.slice(0, index + 1)) }))),
    additions: [...merged.lists].flatMap(([list, entries]) =>
      LAYERS.slice(1)
        .map((layer) => ({ list, layer, items: entries.flatMap((each) => (each.layer === layer ? each.value : [])) }))
        .filter(({ items }) => items.length > 0),
    ),
    ...place.short({
      layers: LAYERS.map((layer) => ({ layer, ...statuses.find((each) => each.layer === layer) })),
      exceptions: exceptions.map(spellException),
      notices,
    }),
  };
}
