import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, Machine, ROOT } from '../support/machine.js';
import { listening } from '../support/mcp.js';

const POLICY = ['--policy', `${ROOT}examples/policy.yaml`];

function python(machine, args, env) {
  const { stdout, stderr } = spawnSync('python3', ['-B', ...args], {
    cwd: machine.project,
    env: { ...machine.env, PYTHONPATH: `${ROOT}clients/python`, ...env },
    encoding: 'utf8',
  });
  return stdout + stderr;
}

test('the Python example runs over the socket, and is refused once the server is down', async () => {
  const machine = new Machine();
  const server = spawn(process.execPath, [BIN, 'serve', ...POLICY], { cwd: machine.project, env: machine.env });
  onTestFinished(() => server.kill());
  await once(server.stdout, 'data');
  expect(python(machine, [`${ROOT}examples/sidecar.py`])).toMatch(
    /^posted to https:\/\/api\.shop\.example\/notes: Charge \*+6467 again\.\nInterlock denied/,
  );
  server.kill();
  await once(server, 'exit');
  expect(python(machine, [`${ROOT}examples/sidecar.py`])).toMatch(
    /^(Interlock could not check this, so it was refused: .*\n){2}$/,
  );
});

test('the Python client guards methods, coroutines and keywords over a port', async () => {
  const machine = new Machine();
  const { url } = await listening(machine, ['serve', '--port', '0', ...POLICY]);
  const script = `
import asyncio, datetime
from interlock import Blocked, guard
CARD, DAY = "4539 1488 0343 6467", datetime.date(2026, 1, 2)
class Shop:
    @guard("http_post")
    def post(self, url, **fields): print(fields["body"], fields["day"] is DAY)
@guard
async def get_order(number): return {"card": CARD, "day": DAY}
@guard(name="refund")
def pay_back(amount=900): print("refunded")
Shop().post("https://api.shop.example", body=CARD, day=DAY)
print(asyncio.run(get_order(7)))
try: pay_back()
except Blocked as held: print(held.verdict, held.rules, len(held.review_id))`;
  expect(python(machine, ['-c', script], { INTERLOCK_URL: url }).split('\n')).toEqual([
    '***************6467 True',
    "{'card': '***************6467', 'day': datetime.date(2026, 1, 2)}",
    "ask ['large-refunds'] 10",
    '',
  ]);
  expect(python(machine, ['-c', script], { INTERLOCK_URL: url, INTERLOCK_TOKEN: 'wrong' })).toContain(
    'needs the token',
  );
});

test('a real Prometheus scrapes it', async () => {
  const machine = new Machine();
  const { url } = await listening(machine, ['serve', '--port', '0'], { env: { INTERLOCK_TOKEN: 'test' } });
  const checking = request(`${url}/v1/check-call`, { method: 'POST', headers: { authorization: 'Bearer test' } });
  await once(checking.end(JSON.stringify({ tool: 'Bash', args: { command: 'rm -rf /' } })), 'response');
  const spare = createServer();
  await once(spare.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${spare.address().port}`;
  await once(spare.close(), 'close');
  machine.write({
    'prometheus.yml': JSON.stringify({
      scrape_configs: [
        { job_name: 'interlock', scrape_interval: '1s', static_configs: [{ targets: [new URL(url).host] }] },
      ],
    }),
  });
  const prometheus = spawn(
    'prometheus',
    ['--config.file=prometheus.yml', '--storage.tsdb.path=metrics', `--web.listen-address=${address}`],
    { cwd: machine.project, env: machine.env, stdio: 'ignore' },
  );
  onTestFinished(() => prometheus.kill() && once(prometheus, 'exit'));
  const denied = async () =>
    (await (await fetch(`http://${address}/api/v1/query?query=interlock_calls_total{verdict="deny"}`)).json()).data
      .result[0].value[1];
  await expect.poll(denied, { timeout: 60_000, interval: 500 }).toBe('1');
});
