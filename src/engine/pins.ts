import { structuredPatch } from 'diff';
import { accepting, changePins, type Pending, type Pins, spellDefinition } from '../state/pins.ts';
import { appendReceipt } from '../state/receipts.ts';

/** The lines of a unified diff from the pinned definition to the one that waits. */
export function changeOf({ pinned }: Pins, { tool, definition }: Pending): string[] {
  const old = pinned?.find((pin) => pin.tool === tool);
  const before = old ? `${spellDefinition(old.definition)}\n` : '';
  return structuredPatch('', '', before, `${spellDefinition(definition)}\n`).hunks.flatMap(({ lines }) => lines);
}

export const recordPin = (state: string, action: string, summary: string): void =>
  appendReceipt(state, { event: 'pin', action, summary: summary.slice(0, 200) });

/** Pins the definitions that the person was shown. */
export function acceptPins(state: string, server: string, shown: readonly Pending[]): void {
  recordPin(state, 'accept', `${server}: ${shown.map(({ tool }) => tool).join(', ')}`);
  changePins(state, server, (latest) => accepting(latest, shown));
}
