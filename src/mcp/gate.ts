import { isUtf8 } from 'node:buffer';
import { canonicalHost, isLoopback } from '../analysis/network.ts';
import type { Resident } from '../engine/resident.ts';
import { mapStrings } from '../engine/secrets/masks.ts';
import type { Arguments, Call, Unpinned } from '../model/event.ts';
import { callOf } from '../model/tools.ts';
import type { Fields } from './peer.ts';
import type { Server } from './servers.ts';
import { Granting } from './trust.ts';

/** Interlock's own no, worded for the model. */
export class Refusal extends Error {}

/** Puts a question to the person, through the client. */
export type Ask = (message: string) => Promise<boolean>;

export interface Passage {
  readonly server: Server;
  /** The tool's name, or the method. */
  readonly name: string;
  readonly call: Call;
  readonly id: string;
}

/** A resource's bytes come as base64, and are often text. */
function openBlobs(result: Fields): { opened: Fields; close(checked: Fields): Fields } {
  const blobs: string[] = [];
  const isText = (text: string, key: string): boolean => key === 'blob' && isUtf8(Buffer.from(text, 'base64'));
  mapStrings(result, (text, key) =>
    isText(text, key) && blobs.push(Buffer.from(text, 'base64').toString()) ? text : text,
  );
  return {
    opened: { result, blobs },
    close({ result: checked, blobs: texts }) {
      const queue = [...(texts as string[])];
      return mapStrings(checked, (text, key) =>
        isText(text, key) ? Buffer.from(queue.shift() ?? '').toString('base64') : text,
      ) as Fields;
    },
  };
}

/** Puts what passes between one client and its servers before the engine. */
export class Gate {
  private count = 0;
  private readonly state: string;

  constructor(readonly resident: Resident) {
    this.state = resident.site.machine.state;
  }

  private passage(server: Server, name: string, args: Arguments, fields: Partial<Call>): Passage {
    const call = { ...callOf(`mcp__${server.name}__${name}`, args, this.resident.site.folder), ...fields };
    return { server, name, call, id: String(++this.count) };
  }

  toolCall(server: Server, tool: string, args: Arguments, unpinned: Unpinned | undefined): Passage {
    const host = 'url' in server ? canonicalHost(server.url.hostname) : 'localhost';
    const receiver = { name: server.name, host: isLoopback(host) ? undefined : host };
    return this.passage(server, tool, args, { operation: { kind: 'structured' }, unpinned, receiver });
  }

  exchange(server: Server, method: string, args: Arguments = {}): Passage {
    const passage = this.passage(server, method, args, {});
    const { call } = passage;
    return call.operation.kind === 'mcp'
      ? passage
      : { ...passage, call: { ...call, operation: { kind: 'mcp', action: 'other' } } };
  }

  /** Why a server may not start, if it may not. Only a refusal leaves a receipt. */
  objectionTo(server: Server): string | undefined {
    const { call } = this.exchange(server, 'server/connect');
    const granted = new Granting(this.state, server.name).exists;
    return this.resident.consider(call, granted).verdict === 'deny'
      ? this.resident.before(call, { granted }).answer.message
      : undefined;
  }

  /** Whether policy keeps a definition that no pin vouches for from the model. */
  withholds(server: Server, tool: string, unpinned: Unpinned): boolean {
    const { call } = this.toolCall(server, tool, {}, unpinned);
    return this.resident
      .consider(call, new Granting(this.state, server.name, tool).exists)
      .matches.some(
        ({ rule, intent, standing }) =>
          standing === 'enforced' && rule.verdict === 'deny' && intent.finding?.startsWith('TOOL_'),
      );
  }

  /** Gives the arguments to pass on, and what to tell the model of a change to them. Otherwise it throws a `Refusal`. */
  async admit({ server, name, call, id }: Passage, ask: Ask | undefined): Promise<{ args: Arguments; note?: string }> {
    const granting = new Granting(this.state, server.name, name);
    const { answer } = this.resident.before(call, { callId: id, canAsk: ask !== undefined, granted: granting.take });
    const { action, message = '', args = call.args } = answer;
    if (action === 'pass' || action === 'rewrite') return { args, note: answer.message };
    const approved = action === 'ask' && ask !== undefined && (await ask(message));
    if (action === 'ask') this.resident.answered(call, id, approved);
    if (approved) return { args };
    granting.giveBack();
    const ending =
      action === 'ask'
        ? '\nThe person did not approve it, so it did not run.'
        : granting.hasLapsed
          ? '\nThe grant for it has lapsed.'
          : '';
    throw new Refusal(message + ending);
  }

  /** Gives what the client may see of a result, and what to tell the model of it. A result that is withheld throws a `Refusal`. */
  check({ call, id }: Passage, result: Fields): { result: Fields; note?: string } {
    const { opened, close } = openBlobs(result);
    const { answer } = this.resident.after(call, opened, { callId: id });
    if (answer.withheld) throw new Refusal(answer.withheld);
    return { result: answer.result ? close(answer.result as Fields) : result, note: answer.message };
  }
}
