import type { Resident } from '../engine/resident.ts';
import { messageOf } from '../model/text.ts';
import { callOf } from '../model/tools.ts';
import { readLeave } from '../state/leave.ts';
import { appendReceipt } from '../state/receipts.ts';

/** Why protection is not really on. The list is empty when it is. */
export function gapsIn(resident: Resident, receipts: string | false | undefined): string[] {
  const { site } = resident;
  const { state } = site.machine;
  const policy = resident.policy();
  const gaps = site.latest.statuses.flatMap(({ file, status }) =>
    status === 'active' ? [] : `${file} is ${status === 'last-good' ? 'broken' : status}`,
  );
  if (policy.monitor) gaps.push('the policy is in monitor mode');
  if (readLeave(state, Date.now()).pausedUntil) gaps.push('Interlock is paused');
  if (resident.consider(callOf('Bash', { command: 'rm -rf /' }, site.folder)).verdict !== 'deny')
    gaps.push('a call that wipes the machine is not denied');
  if (receipts === false && policy.receipts.required)
    gaps.push('the policy requires receipts, and they are switched off');
  try {
    if (receipts !== false)
      appendReceipt(receipts ?? state, {
        event: 'config',
        host: 'library',
        session: resident.id,
        action: 'require',
        policy: policy.hash,
      });
  } catch (error) {
    gaps.push(`no receipt can be written (${messageOf(error)})`);
  }
  return gaps;
}
