import { LIMITS } from '../model/limits.ts';
import { isRecord, messageOf, oneLine } from '../model/text.ts';
import { spellDuration } from '../model/time.ts';
import type { Link, OpenLink } from './links.ts';
import { type Fields, type Handlers, Peer, RpcError, type Sending } from './peer.ts';
import type { Server } from './servers.ts';

/** A failure of the server, worded for the model. */
export class ServerDown extends Error {}

export interface Wiring extends Handlers {
  readonly open: OpenLink;
  readonly timeoutMs: number;
  /** Settles when the client has finished its own greeting. */
  readonly greeted: Promise<void>;
  notice(text: string): void;
}

/** Some servers log to stdout and then answer, so junk only shortens the wait. */
const AFTER_JUNK_MS = 10_000;
const RESTART_MS = 2_000;

/** One run of a server, from its start to its end. */
interface Run {
  readonly link: Link;
  readonly peer: Peer;
  /** Sets the clock of each request that waits. */
  readonly clocks: Set<(ms: number, cause: string) => void>;
  junk: number;
}

/** One server, for one client. It is started when needed, and again after a failure. */
export class Upstream {
  readonly name: string;
  /** Its answer to `initialize`. */
  hello: Fields | undefined;
  private running: Promise<Run> | undefined;
  private stop: ((cause: string) => Promise<void>) | undefined;
  private failure: { error: ServerDown; until: number } | undefined;
  private isClosed = false;

  constructor(
    readonly server: Server,
    private readonly greeting: Fields | undefined,
    private readonly wiring: Wiring,
  ) {
    this.name = server.name;
  }

  offers(capability: string): boolean {
    return isRecord(this.hello?.capabilities) && this.hello.capabilities[capability] !== undefined;
  }

  private down(cause: string): ServerDown {
    return new ServerDown(`The MCP server "${this.name}" ${cause}.`);
  }

  private async run(): Promise<Run> {
    const { open, notice } = this.wiring;
    let ending: Promise<void> | undefined;
    const stop = (cause: string): Promise<void> => {
      if (ending) return ending;
      const error = this.down(cause);
      [this.running, this.failure] = [undefined, { error, until: Date.now() + RESTART_MS }];
      if (!this.isClosed) notice(error.message);
      ending = starting
        .then(({ peer, link }) => {
          peer.end(error);
          return link.close();
        })
        .catch(() => {});
      return ending;
    };
    const starting = open(this.server, stop).then((link) => this.listen(link, stop));
    this.stop = stop;
    try {
      const run = await starting;
      await run.link.transport.start();
      const hello = await this.timed(run, 'initialize', this.greeting, {});
      run.link.transport.setProtocolVersion?.(String(hello.protocolVersion));
      this.hello = hello;
      return run;
    } catch (error) {
      void stop(`could not be started (${oneLine(messageOf(error), 400)})`);
      throw error instanceof ServerDown ? error : this.failure?.error;
    }
  }

  private listen(link: Link, stop: (cause: string) => void): Run {
    const run: Run = { link, peer: new Peer(link.transport, this.wiring), clocks: new Set(), junk: 0 };
    let [second, count] = [0, 0];
    link.transport.onmessage = (message) => {
      link.heard?.();
      const now = Math.floor(Date.now() / 1000);
      if (now !== second) [second, count] = [now, 0];
      if (!('method' in message)) run.junk = 0;
      if ('method' in message && ++count > LIMITS.mcpMessagesPerSecond)
        stop(`was stopped, because it sent more than ${LIMITS.mcpMessagesPerSecond} messages in a second`);
      else run.peer.receive(message);
    };
    link.transport.onerror = () => {
      const cause = 'url' in this.server ? 'broke off a stream' : 'printed something that is not MCP';
      if (!('url' in this.server) && run.junk === 0) this.wiring.notice(this.down(cause).message);
      if (++run.junk > LIMITS.mcpJunkLines)
        stop(`was stopped, because it ${cause} more than ${LIMITS.mcpJunkLines} times`);
      for (const set of run.clocks)
        set(Math.min(AFTER_JUNK_MS, this.wiring.timeoutMs), `${cause}, and then did not answer`);
    };
    return run;
  }

  /** The clock starts anew with each report of progress, and stands while the server waits for the client. */
  private async timed(
    run: Run,
    method: string,
    params: Fields | undefined,
    { signal, onProgress }: Sending,
  ): Promise<Fields> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort(signal?.reason);
    let timer: NodeJS.Timeout | undefined;
    let late: ServerDown | undefined;
    const set = (ms = this.wiring.timeoutMs, cause = `did not answer within ${spellDuration(ms)}`): void => {
      clearTimeout(timer);
      timer = setTimeout(
        () => {
          if (run.peer.isServing) return set(ms, cause);
          late = this.down(cause);
          controller.abort('No answer in time');
        },
        Math.min(ms, 2 ** 31 - 1),
      );
    };
    set();
    run.clocks.add(set);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      return await run.peer.request(method, params, {
        signal: controller.signal,
        onProgress(progress) {
          set();
          onProgress?.(progress);
        },
      });
    } catch (error) {
      if (error instanceof RpcError || error instanceof ServerDown) throw error;
      throw late ?? this.down(`failed (${oneLine(messageOf(error), 300)})`);
    } finally {
      clearTimeout(timer);
      run.clocks.delete(set);
      signal?.removeEventListener('abort', cancel);
    }
  }

  private introduced: Promise<void> | undefined;

  async start(): Promise<Run> {
    if (this.isClosed) throw this.down('has been closed');
    if (!this.running) {
      if (this.failure && Date.now() < this.failure.until) throw this.failure.error;
      this.running = this.run();
      this.introduced = Promise.all([this.running, this.wiring.greeted]).then(
        ([{ peer }]) => peer.notify('notifications/initialized'),
        () => {},
      );
    }
    return this.running;
  }

  async request(method: string, params: Fields | undefined, sending: Sending = {}): Promise<Fields> {
    const run = await this.start();
    await this.introduced;
    return this.timed(run, method, params, sending);
  }

  notify(method: string, params: Fields | undefined): void {
    this.running?.then(({ peer }) => peer.notify(method, params)).catch(() => {});
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.stop?.('has been closed');
  }
}
