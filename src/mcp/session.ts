import { unwatchFile, watchFile } from 'node:fs';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { LiveSite } from '../engine/live-site.ts';
import { Resident } from '../engine/resident.ts';
import { isRecord, messageOf, oneLine } from '../model/text.ts';
import { pinsFile } from '../state/pins.ts';
import { Catalogue, LISTS, type List } from './catalogue.ts';
import { Gate, type Passage, Refusal } from './gate.ts';
import { jointHello } from './greeting.ts';
import type { OpenLink } from './links.ts';
import { CODES, type Fields, type Incoming, Peer, RpcError } from './peer.ts';
import { Relay } from './relay.ts';
import type { Server } from './servers.ts';
import { ServerDown, Upstream } from './upstream.ts';

export interface Setup {
  readonly site: LiveSite;
  readonly servers: readonly Server[];
  readonly timeoutMs: number;
  /** How servers are started for a session. */
  opener(resident: Resident): OpenLink;
}

/** How long one slow server may hold up the client's greeting, when there are several. */
const START_MS = 10_000;
const MOST_TASKS = 1_000;

const failed = (text: string): Fields => ({ content: [{ type: 'text', text }], isError: true });

/** One client's session: its own servers, and one leak state across them. */
export class Session {
  readonly client: Peer;
  private readonly gate: Gate;
  private upstreams: Upstream[] = [];
  private parts: { catalogue: Catalogue; relay: Relay } | undefined;
  private readonly tasks = new Map<unknown, { upstream: Upstream; passage: Passage }>();
  /** Why each server that policy keeps from starting was refused. */
  private readonly refused = new Map<Upstream, string>();
  /** Settles when the servers have started, or been given up on. */
  private started: Promise<unknown> | undefined;
  private greet = (): void => {};
  private readonly greeted = new Promise<void>((done) => {
    this.greet = done;
  });

  constructor(
    transport: Transport,
    private readonly setup: Setup,
  ) {
    this.gate = new Gate(new Resident(setup.site, 'mcp'));
    this.client = new Peer(transport, {
      request: (request) => this.answer(request),
      notification: (method, params) => {
        if (method === 'notifications/initialized') this.greet();
        else for (const upstream of this.upstreams) upstream.notify(method, params);
      },
    });
    transport.onmessage = (message) => this.client.receive(message);
  }

  private announce(capability: string): void {
    this.parts?.catalogue.forget(capability);
    void this.greeted.then(() => this.client.notify(`notifications/${capability}/list_changed`));
  }

  private upstreamFor(server: Server, greeting: Fields | undefined, relay: Relay, open: OpenLink): Upstream {
    const { site, timeoutMs } = this.setup;
    const upstream: Upstream = new Upstream(server, greeting, {
      open,
      timeoutMs,
      greeted: this.greeted,
      notice: (text) => site.notice(text),
      request: (request) => relay.toClient(request, upstream),
      notification: (method, params) => {
        const [, capability] = /^notifications\/(\w+)\/list_changed$/.exec(method) ?? [];
        if (capability) this.parts?.catalogue.forget(capability);
        relay.notifyClient(upstream, method, params);
      },
    });
    return upstream;
  }

  /** Starts a server if policy admits it. One that comes up after the greeting announces its lists. */
  private async join(upstream: Upstream, isLate: () => boolean): Promise<void> {
    const objection = this.gate.objectionTo(upstream.server);
    if (objection) {
      this.refused.set(upstream, objection);
      this.setup.site.notice(objection);
      throw new Refusal(objection);
    }
    this.refused.delete(upstream);
    await upstream.start();
    if (isLate()) for (const capability of ['tools', 'prompts', 'resources']) this.announce(capability);
  }

  /** A person has accepted or granted something. */
  private readonly onPins = (): void => {
    const { catalogue } = this.parts ?? {};
    for (const upstream of this.refused.keys()) this.join(upstream, () => true).catch(() => {});
    try {
      const before = catalogue?.withheld;
      if (before) catalogue?.rename('tools/list');
      if (before !== catalogue?.withheld) this.announce('tools');
    } catch (error) {
      this.setup.site.notice(messageOf(error));
    }
  };

  private pinFiles(): string[] {
    return this.upstreams.map(({ name }) => pinsFile(this.setup.site.machine.state, name));
  }

  /** A server's instructions go into the model's prompt, so they are left out where a result would get a warning. */
  private helloOf({ server, hello = {} }: Upstream): Fields {
    const { instructions, ...rest } = hello;
    try {
      const { note } = this.gate.check(this.gate.exchange(server, 'server/instructions'), { instructions });
      if (note) throw new Refusal(note);
      return hello;
    } catch (error) {
      this.setup.site.notice(`The instructions of "${server.name}" are left out. ${messageOf(error)}`);
      return rest;
    }
  }

  private async initialize(greeting: Fields | undefined): Promise<Fields> {
    if (this.parts) throw new RpcError(CODES.params, 'This session has already been initialized.');
    const relay = new Relay(this.client, this.gate, greeting);
    const open = this.setup.opener(this.gate.resident);
    this.upstreams = this.setup.servers.map((server) => this.upstreamFor(server, greeting, relay, open));
    this.parts = {
      relay,
      catalogue: new Catalogue(this.upstreams, this.gate, (capability) => this.announce(capability)),
    };
    for (const file of this.pinFiles()) watchFile(file, { interval: 500, persistent: false }, this.onPins);
    let isLate = false;
    const joining = this.upstreams.map((upstream) => this.join(upstream, () => isLate));
    const [only] = this.upstreams.length === 1 ? this.upstreams : [];
    if (only) return Promise.all(joining).then(() => this.helloOf(only));
    await Promise.race([Promise.allSettled(joining), new Promise((done) => setTimeout(done, START_MS).unref())]);
    isLate = true;
    const started = this.upstreams.filter(({ hello }) => hello);
    return jointHello(greeting?.protocolVersion, new Map(started.map((each) => [each.name, this.helloOf(each)])));
  }

  private async callTool(request: Incoming, catalogue: Catalogue, relay: Relay): Promise<Fields> {
    const { params = {} } = request;
    const args = params.arguments ?? {};
    if (typeof params.name !== 'string' || !isRecord(args))
      throw new RpcError(CODES.params, 'A call needs a "name", and "arguments" that are an object.');
    const route = await catalogue.route('tools/list', params.name);
    if (!route) return failed(`There is no tool "${oneLine(params.name, 100)}".`);
    const { upstream, name, unpinned } = route;
    const passage = this.gate.toolCall(upstream.server, name, args, unpinned);
    const result = await relay.toServer(request, upstream, passage, (passed) => ({
      ...params,
      name,
      arguments: passed === args ? params.arguments : passed,
    }));
    if (isRecord(result.task)) this.tasks.set(result.task.taskId, { upstream, passage });
    if (this.tasks.size > MOST_TASKS) this.tasks.delete(this.tasks.keys().next().value);
    return result;
  }

  /** The server that a request is for, and the request as that server knows it. */
  private async addressee({ method, params = {} }: Incoming, catalogue: Catalogue): Promise<[Upstream, Fields]> {
    const [only] = this.upstreams.length === 1 ? this.upstreams : [];
    if (only) return [only, params];
    const ref = isRecord(params.ref) ? params.ref : undefined;
    const { name, uri } = ref ?? params;
    if (typeof uri === 'string') {
      const owner = await catalogue.ownerOf(uri);
      if (owner) return [owner, params];
      throw new RpcError(CODES.resource, `No server offers the resource ${oneLine(uri)}.`);
    }
    if (!ref && method !== 'prompts/get') throw new RpcError(CODES.method, 'Method not found');
    const route = await catalogue.route('prompts/list', String(name));
    if (!route) throw new RpcError(CODES.params, `There is no prompt "${oneLine(String(name), 100)}".`);
    return [route.upstream, ref ? { ...params, ref: { ...ref, name: route.name } } : { ...params, name: route.name }];
  }

  private async dispatch(request: Incoming): Promise<Fields> {
    const { method, params } = request;
    if (method === 'ping') return {};
    if (method === 'initialize') {
      const hello = this.initialize(params);
      this.started ??= hello.catch(() => {});
      return hello;
    }
    await this.started;
    if (!this.parts) throw new RpcError(CODES.method, 'Send "initialize" first.');
    const { catalogue, relay } = this.parts;
    const [objection] = this.upstreams.length === 1 ? this.refused.values() : [];
    if (objection) throw new Refusal(objection);
    this.greet();
    if (Object.hasOwn(LISTS, method)) return catalogue.page(method as List, params);
    if (method === 'tools/call') return this.callTool(request, catalogue, relay);
    if (method === 'logging/setLevel') {
      for (const upstream of this.upstreams)
        if (upstream.offers('logging')) upstream.request(method, params).catch(() => {});
      return {};
    }
    const task = method.startsWith('tasks/') ? this.tasks.get(params?.taskId) : undefined;
    if (task) return relay.fetch(request, task.upstream, task.passage, params);
    const [upstream, { _meta, ...args }] = await this.addressee(request, catalogue);
    return relay.toServer(request, upstream, this.gate.exchange(upstream.server, method, args), (passed) => ({
      ...passed,
      _meta,
    }));
  }

  private answer(request: Incoming): Promise<Fields> {
    return this.dispatch(request).catch((error) => {
      if (!(error instanceof Refusal || error instanceof ServerDown)) throw error;
      if (request.method === 'tools/call') return failed(error.message);
      throw new RpcError(error instanceof Refusal ? CODES.refused : CODES.internal, error.message);
    });
  }

  async close(): Promise<void> {
    this.client.end(new Error('the client has gone'));
    for (const file of this.pinFiles()) unwatchFile(file, this.onPins);
    await Promise.all(this.upstreams.map((upstream) => upstream.close()));
  }
}
