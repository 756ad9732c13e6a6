import { firstHole, HOLES, isKnown } from '../model/text.ts';
import { emit, type Scope } from './scope.ts';

/** A host as URLs spell it: lower case, and an IPv4 address in dotted form however it was written. */
export function canonicalHost(host: string): string {
  const bare = host.replace(/^\[|\]$/g, '');
  const candidate = `http://${bare.includes(':') ? `[${bare}]` : bare}`;
  if (!isKnown(host) || !URL.canParse(candidate)) return host.toLowerCase();
  const name = new URL(candidate).hostname.replace(/^\[|\]$|\.$/g, '');
  const [, high, low] = /^::(?:ffff:)?([\da-f]{1,4}):([\da-f]{1,4})$/.exec(name) ?? [];
  return high && low ? new URL(`http://0x${high.padStart(4, '0')}${low.padStart(4, '0')}`).hostname : name;
}

export const isLoopback = (host: string): boolean =>
  /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|::1?|host\.docker\.internal)$/.test(host);

/** Stands for a host that could not be resolved. No allowlist matches it. */
export const UNKNOWN_HOST = '?';

export interface Address {
  readonly host: string;
  readonly urlPath: string;
}

export function parseAddress(url: string): Address {
  const full = /^[a-z][a-z\d+.-]*:\/\//i.test(url) ? url : `http://${url}`;
  const [, authority = '', rest = ''] = /^[^:]+:\/\/([^/?#]*)(.*)$/s.exec(full) ?? [];
  // A port or a password that is not known leaves the host known.
  const place = authority.slice(authority.lastIndexOf('@') + 1).replace(/:[^:\]]*$/, '');
  if (firstHole(place) >= 0 || place === '') return { host: UNKNOWN_HOST, urlPath: rest.replace(HOLES, '*') || '/' };
  const path = `http://host${rest.replace(HOLES, '*')}`;
  const urlPath = URL.canParse(path) ? new URL(path).pathname : '/';
  // Clients disagree about a backslash in the authority, so the host is anyone's guess.
  return {
    host: authority.includes('\\') ? UNKNOWN_HOST : canonicalHost(place),
    urlPath: urlPath.replace(/%([2-7][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
  };
}

export interface Connection {
  readonly host: string;
  readonly method?: string;
  readonly urlPath?: string;
  /** What leaves the machine. */
  readonly sends?: string;
}

/** Reaches a host, and gives what comes back. */
export function connects(scope: Scope, { host: given, method, urlPath }: Connection): string {
  const host = isKnown(given) ? canonicalHost(given) : UNKNOWN_HOST;
  const remote = !isLoopback(host);
  const detail = method ? `would send ${method} to ${host}${urlPath ?? ''}` : `would connect to ${host}`;
  emit(scope, { kind: 'network', host, remote, detail, ...(method && { method }), ...(urlPath && { urlPath }) });
  const origin = { kind: 'download', host: host === UNKNOWN_HOST ? undefined : host, remote } as const;
  return scope.analysis.holes.add({ label: `the answer of ${host}`, origins: [origin] });
}

export const requests = (scope: Scope, url: string, method = 'GET', sends = ''): string =>
  connects(scope, { ...parseAddress(url), method: method.toUpperCase(), sends: `${url}\n${sends}` });
