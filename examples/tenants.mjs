// Two customers share one agent. Each has its own budget, and neither can loosen the rule that holds for both.

import { createGuard } from 'agent-interlock';

const guard = await createGuard({
  receipts: false,
  rules: [{ id: 'no-bulk-mail', verdict: 'deny', tool: 'send_mail', when: ({ args }) => args.to.length > 3 }],
});
const budget = (calls) => ({
  rules: [{ id: 'mail-budget', verdict: 'deny', when: { tool: 'send_mail' }, limit: { calls } }],
});
guard.scope('trial', { policy: budget(1) });
guard.scope('paying', { policy: budget(100) });

for (const [tenant, count] of [
  ['trial', 1],
  ['trial', 1],
  ['paying', 1],
  ['paying', 9],
]) {
  const to = Array(count).fill('buyer@shop.example');
  const { allowed, rules } = await guard.scope(tenant).checkCall({ tool: 'send_mail', args: { to } });
  console.log(`${tenant}, to ${count}: ${allowed ? 'sent' : `refused by ${rules}`}`);
}
