import { isRecord } from '../model/text.ts';
import { type Ask, type Gate, type Passage, Refusal } from './gate.ts';
import { canElicit } from './greeting.ts';
import { CODES, type Fields, type Incoming, type Peer, RpcError } from './peer.ts';
import type { Upstream } from './upstream.ts';

/** Some clients accept a form with no fields by themselves, so this one has a field. */
const APPROVAL = {
  type: 'object',
  properties: { approve: { type: 'boolean', title: 'Run this call' } },
  required: ['approve'],
};

const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Puts Interlock's notes where the model will read them. */
function withNotes(method: string, result: Fields, notes: readonly (string | undefined)[]): Fields {
  const text = notes.filter(Boolean).join('\n');
  const block = { type: 'text', text };
  if (!text) return result;
  if (method === 'prompts/get')
    return { ...result, messages: [...listed(result.messages), { role: 'user', content: block }] };
  if (method === 'resources/read')
    return {
      ...result,
      contents: [...listed(result.contents), { uri: 'interlock:note', mimeType: 'text/plain', text }],
    };
  return Array.isArray(result.content) ? { ...result, content: [...result.content, block] } : result;
}

/** Carries single messages through the gate, in either direction. */
export class Relay {
  /** The client's requests that each server is working on. */
  private readonly open = new Map<Incoming, Upstream>();

  constructor(
    private readonly client: Peer,
    private readonly gate: Gate,
    private readonly greeting: Fields | undefined,
  ) {}

  private asker({ id, signal }: Partial<Incoming>): Ask | undefined {
    if (!canElicit(this.greeting)) return undefined;
    return (message) =>
      this.client.request('elicitation/create', { message, requestedSchema: APPROVAL }, { signal, related: id }).then(
        ({ action, content }) => action === 'accept' && !(isRecord(content) && content.approve === false),
        () => false,
      );
  }

  /** Over HTTP, what a server says in the middle of a request travels on that request's stream. */
  private latestOf(upstream: Upstream): Incoming | undefined {
    return [...this.open].findLast(([, each]) => each === upstream)?.[0];
  }

  /** Judges the passage, sends the request with the arguments that came of that, and checks the answer. */
  async toServer(
    request: Incoming,
    upstream: Upstream,
    passage: Passage,
    paramsWith: (args: Fields) => Fields,
  ): Promise<Fields> {
    const { args, note } = await this.gate.admit(passage, this.asker(request));
    return this.fetch(request, upstream, passage, paramsWith(args), note);
  }

  /** For a request that carries nothing of the model's, and whose answer belongs to a passage. */
  async fetch(
    request: Incoming,
    upstream: Upstream,
    passage: Passage,
    params: Fields | undefined,
    note?: string,
  ): Promise<Fields> {
    const { id, method, signal } = request;
    const onProgress = (progress: Fields): void => this.notifyClient(upstream, 'notifications/progress', progress, id);
    this.open.set(request, upstream);
    try {
      const answer = await upstream.request(method, params, { signal, onProgress }).catch((error) => {
        if (!(error instanceof RpcError)) throw error;
        const { result, note: said } = this.gate.check(passage, { message: error.message, details: error.data });
        throw new RpcError(error.code, [result.message, ...(said ? [said] : [])].join('\n'), result.details);
      });
      const checked = this.gate.check(passage, answer);
      return withNotes(method, checked.result, [note, checked.note]);
    } finally {
      this.open.delete(request);
    }
  }

  /** A server's own request. What the model answers goes to the server, so it is judged as a call would be. */
  async toClient({ method, params, signal }: Incoming, upstream: Upstream): Promise<Fields> {
    if (method === 'ping') return {};
    const related = this.latestOf(upstream)?.id;
    const onProgress = (progress: Fields): void => upstream.notify('notifications/progress', progress);
    if (!/^(sampling|elicitation)\//.test(method))
      return this.client.request(method, params, { signal, related, onProgress });
    const ask = this.asker({ id: related, signal });
    try {
      const passage = this.gate.exchange(upstream.server, method, params);
      const { args } = await this.gate.admit(passage, ask);
      // The text is the server's, so it is checked as a result of nothing that the model said.
      const { result, note } = this.gate.check(this.gate.exchange(upstream.server, method), args);
      const isSampling = method.startsWith('sampling/');
      const warned = note && isSampling ? { ...result, systemPrompt: `${note}\n${result.systemPrompt ?? ''}` } : result;
      const answer = await this.client.request(method, warned, { signal, related, onProgress });
      return isSampling
        ? (await this.gate.admit(this.gate.exchange(upstream.server, 'sampling/answer', answer), ask)).args
        : answer;
    } catch (error) {
      // The reason is for the person. A server learns only that it was refused.
      if (!(error instanceof Refusal)) throw error;
      this.gate.resident.site.notice(error.message);
      throw new RpcError(CODES.refused, `Interlock refused ${method}.`);
    }
  }

  notifyClient(upstream: Upstream, method: string, params: Fields | undefined, related?: Incoming['id']): void {
    const hasText = params !== undefined && (params.data ?? params.message) !== undefined;
    try {
      const shown = hasText ? this.gate.check(this.gate.exchange(upstream.server, method), params).result : params;
      void this.client.notify(method, shown, related ?? this.latestOf(upstream)?.id);
    } catch {
      // It was withheld, and has left its receipt.
    }
  }
}
