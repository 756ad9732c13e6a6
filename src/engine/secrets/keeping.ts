import { StoredFingerprints } from '../../state/fingerprints.ts';
import { digestKey } from '../../state/keys.ts';
import type { Keeping } from './known.ts';

export function keepingFor(state: string, session: string, attempt: Keeping['attempt']): Keeping | undefined {
  let keeping: Keeping | undefined;
  attempt(() => {
    keeping = { store: new StoredFingerprints(state, session), key: digestKey(state), attempt };
  });
  return keeping;
}
