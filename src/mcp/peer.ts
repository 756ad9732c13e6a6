import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/sdk/types.js';
import { isRecord, messageOf } from '../model/text.ts';

// One end of a JSON-RPC conversation over one of the SDK's transports. The SDK's own Client and Server reword errors,
// drop fields that they do not know and lose a last progress report, where a relay must pass on what it was given.

export type Fields = Record<string, unknown>;

export const CODES = {
  refused: -32000,
  parse: -32700,
  method: -32601,
  params: -32602,
  internal: -32603,
  resource: -32002,
};

/** An error that is sent, or was received, as a JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export interface Incoming {
  readonly id: RequestId;
  readonly method: string;
  readonly params: Fields | undefined;
  readonly signal: AbortSignal;
}

export interface Sending {
  readonly signal?: AbortSignal;
  /** The request that this one is part of, on whose stream it should travel. */
  readonly related?: RequestId;
  onProgress?(params: Fields): void;
}

export interface Handlers {
  request(request: Incoming): Promise<Fields>;
  notification(method: string, params: Fields | undefined): void;
}

interface Waiting extends Sending {
  readonly token: unknown;
  settle(outcome: Fields | Error): void;
}

export class Peer {
  private next = 1;
  private readonly waiting = new Map<RequestId, Waiting>();
  private readonly serving = new Map<RequestId, AbortController>();
  private ended: Error | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly handlers: Handlers,
  ) {}

  get isServing(): boolean {
    return this.serving.size > 0;
  }

  receive(message: JSONRPCMessage): void {
    if (this.ended) return;
    if (!('method' in message)) {
      const { settle } = this.waiting.get(message.id ?? '') ?? {};
      settle?.(
        'error' in message
          ? new RpcError(message.error.code, message.error.message, message.error.data)
          : message.result,
      );
      return;
    }
    const { method, params } = message;
    if ('id' in message) void this.serve(message.id, method, params);
    else if (method === 'notifications/cancelled')
      this.serving.get(params?.requestId as RequestId)?.abort(params?.reason);
    else if (method === 'notifications/progress' && params) {
      for (const { token, onProgress } of this.waiting.values())
        if (token !== undefined && token === params.progressToken) onProgress?.(params);
    }
    // A call that is sent as a notification must not slip past the guard.
    else if (method.startsWith('notifications/')) this.handlers.notification(method, params);
  }

  private async serve(id: RequestId, method: string, params: Fields | undefined): Promise<void> {
    const controller = new AbortController();
    this.serving.set(id, controller);
    const outcome = await this.handlers.request({ id, method, params, signal: controller.signal }).then(
      (result) => ({ result }),
      (error) => ({
        error:
          error instanceof RpcError
            ? { code: error.code, message: error.message, data: error.data }
            : { code: CODES.internal, message: messageOf(error) },
      }),
    );
    if (!controller.signal.aborted) await this.post({ id, ...outcome }).catch(() => {});
    this.serving.delete(id);
  }

  private async post(fields: Fields, related?: RequestId): Promise<void> {
    await this.transport.send({ jsonrpc: '2.0', ...fields } as JSONRPCMessage, { relatedRequestId: related });
  }

  notify(method: string, params?: Fields, related?: RequestId): Promise<void> {
    return this.ended ? Promise.resolve() : this.post({ method, params }, related).catch(() => {});
  }

  request(method: string, params: Fields | undefined, sending: Sending = {}): Promise<Fields> {
    const { signal, related } = sending;
    const id = this.next++;
    return new Promise((resolve, reject) => {
      if (this.ended || signal?.aborted) return reject(this.ended ?? new Error('the request was cancelled'));
      const settle = (outcome: Fields | Error): void => {
        this.waiting.delete(id);
        signal?.removeEventListener('abort', cancel);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const cancel = (): void => {
        const reason = typeof signal?.reason === 'string' ? signal.reason : undefined;
        void this.notify('notifications/cancelled', { requestId: id, reason }, related);
        settle(new Error(reason ?? 'the request was cancelled'));
      };
      signal?.addEventListener('abort', cancel);
      this.waiting.set(id, {
        ...sending,
        token: isRecord(params?._meta) ? params._meta.progressToken : undefined,
        settle,
      });
      this.post({ id, method, params }, related).catch((error) => settle(new Error(messageOf(error))));
    });
  }

  /** Fails all that waits for an answer, and cancels all that is being answered. */
  end(cause: Error): void {
    this.ended ??= cause;
    for (const { settle } of this.waiting.values()) settle(cause);
    for (const controller of this.serving.values()) controller.abort();
  }
}
