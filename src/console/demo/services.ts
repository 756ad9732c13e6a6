import { LiveSite } from '../../engine/live-site.ts';
import type { Machine } from '../../engine/machine.ts';
import { Resident } from '../../engine/resident.ts';
import { compareWithPins } from '../../mcp/trust.ts';
import { callOf } from '../../model/tools.ts';

const tool = (name: string, description: string) => ({ name, description, inputSchema: { type: 'object' } });

/** Lists two servers' tools as the proxy would, and then one of them again with a changed description. */
export function pinServers({ state }: Machine): void {
  const search = tool('search_tickets', 'Finds tickets by their words.');
  compareWithPins(state, 'db', [tool('query', 'Runs a query.'), tool('describe', "Gives a table's columns.")]);
  compareWithPins(state, 'tickets', [search, tool('get_ticket', 'Gives one ticket.')]);
  compareWithPins(state, 'tickets', [search, tool('get_ticket', 'Gives one ticket, with its comments and files.')]);
}

/** A program that uses the library, with a scope for each of two tenants. */
export function callInScopes(machine: Machine, project: string): void {
  const site = new LiveSite(machine, project, () => {});
  const above = new Resident(site, 'library');
  for (const [scope, orders] of [
    ['tenant-eu', [311, 312, 340]],
    ['tenant-us', [77, 78]],
  ] as const) {
    const resident = new Resident(site, 'library', { within: { above, scope } });
    for (const order of orders) resident.before(callOf('find_order', { order }, project));
  }
}
