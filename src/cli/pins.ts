import { type Command, InvalidArgumentError } from 'commander';
import { isPoisoned } from '../analysis/tools/mcp.ts';
import { acceptPins, changeOf, recordPin } from '../engine/pins.ts';
import { Fault } from '../model/errors.ts';
import { plural } from '../model/text.ts';
import { partsOf, plainName } from '../model/tools.ts';
import { changePins, covers, type Grant, isLive, listPins, type Pending, type Pins, readPins } from '../state/pins.ts';
import { machine } from './context.ts';
import { confirm, duration, paint, say, sayJson, spellTime } from './terminal.ts';

/** `SERVER TOOL`, or the `mcp__SERVER__TOOL` that refusals show. */
function targetOf(first: string, second: string | undefined): { server: string; tool?: string } {
  const parts = partsOf(first);
  return { server: plainName(parts?.server ?? first), tool: parts?.name ?? second };
}

const STATUS = { changed: 'has changed', new: 'is new', unread: 'was never pinned' };

function showChange(pins: Pins, change: Pending): void {
  say(paint('bold', `${pins.server}: ${change.tool} ${STATUS[change.status]}`));
  if (isPoisoned(change.definition)) say(paint('red', 'Its definition holds what looks like planted instructions.'));
  for (const line of changeOf(pins, change))
    say(line[0] === ' ' ? line : paint(line[0] === '+' ? 'green' : 'red', line));
  say();
}

const spellGrant = (grant: Grant): string =>
  `${grant.tool ?? 'all tools'}: ${
    isLive(grant, Date.now())
      ? [grant.until && `until ${spellTime(grant.until)}`, grant.uses && `${plural(grant.uses, 'use')} left`]
          .filter(Boolean)
          .join(', ')
      : 'lapsed'
  }`;

function list({ json }: { json?: boolean }): void {
  const all = listPins(machine().state);
  if (json)
    return sayJson(
      all.map(({ server, pinned = [], pending, grants }) => ({
        server,
        pinned: pinned.map(({ tool }) => tool),
        pending: pending.map(({ tool, status, definition }) => ({ tool, status, definition })),
        grants: grants.map((grant) => ({
          ...grant,
          until: grant.until && new Date(grant.until).toISOString(),
          live: isLive(grant, Date.now()),
        })),
      })),
    );
  if (all.length === 0) say("Nothing is pinned. A server's tools are pinned when `interlock mcp` first lists them.");
  for (const { server, pinned = [], pending, grants } of all) {
    say(paint('bold', server), `  ${plural(pinned.length, 'tool')} pinned`);
    for (const { tool, status } of pending)
      say(paint('yellow', `  ${tool} ${STATUS[status]}`), `. See it with: interlock pins accept ${server}`);
    for (const grant of grants) say(`  grant for ${spellGrant(grant)}`);
  }
}

async function accept(
  first: string | undefined,
  second: string | undefined,
  { yes }: { yes?: boolean },
): Promise<void> {
  const { state } = machine();
  const target = first === undefined ? undefined : targetOf(first, second);
  const waiting = (target ? [readPins(state, target.server)] : listPins(state))
    .map((pins) => ({ pins, shown: pins.pending.filter(({ tool }) => covers(target ?? {}, tool)) }))
    .filter(({ shown }) => shown.length > 0);
  if (waiting.length === 0 && target)
    throw new Fault(`nothing of "${target.tool ?? target.server}" waits to be accepted. See: interlock pins list`);
  if (waiting.length === 0) return say('Nothing waits to be accepted.');
  for (const { pins, shown } of waiting) for (const change of shown) showChange(pins, change);
  await confirm('Accept these definitions?', yes);
  for (const { pins, shown } of waiting) {
    acceptPins(state, pins.server, shown);
    say(`Accepted ${plural(shown.length, 'tool')} of ${pins.server}.`);
  }
}

async function grant(
  first: string,
  second: string | undefined,
  options: { for?: number; uses?: number; yes?: boolean },
): Promise<void> {
  const { state } = machine();
  const { server, tool } = targetOf(first, second);
  const span = options.for ?? (options.uses === undefined ? duration('1h') : undefined);
  const given = { tool, until: span && Date.now() + span, uses: options.uses };
  const pins = readPins(state, server);
  const unseen = pins.pending.filter((each) => covers(given, each.tool));
  for (const change of unseen) showChange(pins, change);
  if (unseen.length > 0) await confirm('The grant lets these through too. Go on?', options.yes);
  recordPin(state, 'grant', `${server}, ${spellGrant(given)}`);
  changePins(state, server, (latest) => ({
    ...latest,
    grants: [...latest.grants.filter((each) => each.tool !== tool), given],
  }));
  say(`Granted ${server}, ${spellGrant(given)}. What a call does is still judged.`);
}

function revoke(first: string, second: string | undefined): void {
  const { server, tool } = targetOf(first, second);
  changePins(machine().state, server, (pins) => {
    const grants = pins.grants.filter((each) => tool !== undefined && each.tool !== tool);
    if (grants.length === pins.grants.length) throw new Fault('there is no such grant. See: interlock pins list');
    return { ...pins, grants };
  });
  recordPin(machine().state, 'revoke', `${server} ${tool ?? ''}`);
  say('Revoked.');
}

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Write it as a whole number from 1.');
  return Number(text);
}

export function addPins(program: Command): void {
  const pins = program.command('pins').description('decide what MCP servers may offer through the proxy');
  pins
    .command('list')
    .description('show pinned tools, waiting changes and grants')
    .option('--json', 'print JSON')
    .action(list);
  pins
    .command('accept')
    .description('show what has changed, and pin it')
    .argument('[server]')
    .argument('[tool]')
    .option('--yes', 'do not ask')
    .action(accept);
  pins
    .command('grant')
    .description('admit a server or one tool for a time, or a number of calls')
    .argument('<server>')
    .argument('[tool]')
    .option('--for <duration>', 'how long (default: 1h, unless --uses is given)', duration)
    .option('--uses <count>', 'how many calls', count)
    .option('--yes', 'do not ask')
    .action(grant);
  pins.command('revoke').description('end a grant early').argument('<server>').argument('[tool]').action(revoke);
}
