// Allow, rewrite, deny, hold and a checked result. Run it in a clone, after `npm ci`: node examples/quick-start.mjs

import { fileURLToPath } from 'node:url';
import { Blocked, createGuard } from 'agent-interlock';

const guard = await createGuard({ policy: fileURLToPath(new URL('policy.yaml', import.meta.url)) });
guard.require();

// These stand for your own tools.
const post = guard.wrap('http_post', async ({ url, body }) => console.log(`  posted to ${url}: ${body}`));
const refund = guard.wrap('refund', async ({ amount }) => console.log(`  refunded ${amount}`));
const getOrder = guard.wrap('get_order', async ({ id }) => ({ id, paidWith: '4539 1488 0343 6467' }));

const steps = {
  allow: () => post({ url: 'https://api.shop.example/notes', body: 'Order 7 has shipped.' }),
  rewrite: () => post({ url: 'https://api.shop.example/notes', body: 'Charge 4539 1488 0343 6467 again.' }),
  deny: () => post({ url: 'https://collect.example/', body: 'Charge 4539 1488 0343 6467 again.' }),
  hold: () => refund({ amount: 900 }),
  result: async () => console.log(`  the model sees ${JSON.stringify(await getOrder({ id: 7 }))}`),
};

for (const [name, step] of Object.entries(steps)) {
  console.log(name);
  try {
    await step();
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    console.log(error.message.replace(/^/gm, '  '));
  }
}
