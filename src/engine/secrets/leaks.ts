import { issuerHosts } from '../../analysis/content/issuers.ts';
import { ifSeen } from '../../analysis/files/disk.ts';
import type { Setting } from '../../analysis/scope.ts';
import type { Finding, Flow, Intent } from '../../model/intent.ts';
import { shortPath } from '../../model/paths.ts';
import { MASK } from '../../model/secret-names.ts';
import type { Policy } from '../../policy/compiled.ts';
import { matchesText } from '../../policy/patterns.ts';
import { type About, type Carried, carriedBy, type Stretch } from './carried.ts';
import { coverage, type KnownSecrets } from './known.ts';

/** The stretches of each secret that earlier calls of the session have let out, by its id. */
export type Pieces = Readonly<Record<string, readonly Stretch[]>>;

export interface Inspection {
  readonly findings: Intent[];
  /** The files outside git that get a secret. */
  readonly holders: string[];
  /** With this call's added. Absent when it adds none. */
  pieces?: Pieces;
}

export interface Context {
  readonly policy: Policy;
  readonly setting: Setting;
  readonly tool: string;
  known(): KnownSecrets;
  pieces(): Pieces;
}

export const findingFor = (
  { source, commands, inScript, host, remote, path }: Intent,
  finding: Finding,
  detail: string,
  flow?: Flow,
): Intent => ({ kind: 'finding', finding, detail, flow, source, commands, inScript, host, remote, path });

const spell = ({ label, name, from }: About): string =>
  `${name ? `${name}${/^(secret|variable)$/.test(label) ? '' : ` (a ${label})`}` : `the ${label}`}, read from ${from},`;

const flowOf = ({ name, label, from }: About, to: string, encoding?: string): Flow => ({
  secret: name ?? label,
  from,
  encoding,
  to,
});

/** What can be shown of a host whose name carries a secret. */
export const domainOf = (host: string): string => `….${host.split('.').slice(-2).join('.').slice(-24)}`;

/** Whether a secret may go there in that role. */
function isAtHome({ secret, role, guessed }: Carried, { host }: Intent, { policy, tool }: Context): boolean {
  const destination = host ?? tool.toLowerCase();
  const listed = [secret.name, secret.from].flatMap((key) => policy.secretHosts[key ?? ''] ?? []);
  if (destination !== '?' && role !== 'published' && matchesText(listed, destination)) return true;
  if (role !== 'credential') return false;
  const own = [...issuerHosts(secret.issuer), ...(secret.hosts ?? [])];
  if (host === undefined) return secret.issuer !== undefined && destination.startsWith(`mcp__${secret.issuer}__`);
  // Nothing says where such a one belongs, and a suspicion does not block.
  return matchesText(own, host) || (guessed === true && (own.length === 0 || host === '?'));
}

/** The first secret of which enough is carried, alone or with what went before. */
function firstExposed(all: readonly Carried[], before: Pieces): { carried: Carried; split: boolean } | undefined {
  for (const carried of all) {
    const { id = '', enough = 0 } = carried.secret;
    const own = all.flatMap(({ secret, stretches = [] }) => (secret.id === id ? stretches : []));
    if (!carried.stretches || coverage(own) >= enough) return { carried, split: false };
    if (coverage([...own, ...(before[id] ?? [])]) >= enough) return { carried, split: true };
  }
  return undefined;
}

function sending(intent: Intent, context: Context, inspection: Inspection): void {
  const known = context.known();
  const foreign = carriedBy(intent.outgoing?.() ?? [], known, context.setting).filter(
    (carried) => !isAtHome(carried, intent, context),
  );
  if (foreign.length === 0) return;
  const before = inspection.pieces ?? context.pieces();
  const exposed = firstExposed(foreign, before);
  if (!exposed) {
    const pieces = { ...before };
    for (const { secret, stretches = [] } of foreign)
      pieces[secret.id ?? ''] = [...(pieces[secret.id ?? ''] ?? []), ...stretches].slice(-32);
    inspection.pieces = pieces;
    return;
  }
  const { secret, encoding, role } = exposed.carried;
  // A host's own name may be what carries the secret.
  const { host = context.tool } = intent;
  const inName = carriedBy([{ role, text: host, files: [], variables: [] }], known, context.setting).length > 0;
  const shown = inName ? domainOf(host) : host === '?' ? 'a host that cannot be resolved' : host;
  const advice =
    role === 'credential' && secret.name && !secret.issuer && !inName
      ? `. If that host is its own, the person can add it to the policy's list hosts.for.${secret.name}`
      : '';
  const way = `${encoding}${exposed.split ? ', in pieces over several calls' : ''}`;
  const how = `${way}${role === 'credential' || encoding.startsWith('the content') ? '' : ', in content'}`;
  inspection.findings.push({
    ...findingFor(
      intent,
      'EXFIL',
      `would send ${spell(secret)} to ${shown}, as ${how}${advice}`,
      flowOf(secret, shown, way),
    ),
    ...(inName && { host: shown }),
  });
}

function storing(intent: Intent, { known, setting }: Context, inspection: Inspection): void {
  const { facts, places } = setting;
  const { path, source, kind } = intent;
  const parts = intent.outgoing?.() ?? [];
  const mask = kind === 'write' ? MASK.exec([source, ...parts.map(({ text }) => text)].join('\n'))?.[0] : undefined;
  if (path && mask && !facts.readText(path)?.includes(mask))
    inspection.findings.push(
      findingFor(
        intent,
        'MASK_WRITTEN',
        `would write a mask into ${shortPath(path, places)}, in place of the real value`,
      ),
    );
  if (path && (intent.zone !== 'project' || setting.isSecret(path))) return;

  if (known().secrets.length === 0 && parts.every(({ files, variables }) => files.length + variables.length === 0))
    return;
  const carried = carriedBy(parts, known(), setting, 1).filter(
    ({ guessed, secret }) => !guessed || secret.label === 'variable',
  );
  const { secret } = firstExposed(carried, {})?.carried ?? {};
  const repository = path && secret ? facts.git.repository(path) : undefined;
  const isTracked =
    !path ||
    (intent.action !== 'create' &&
      repository &&
      ifSeen(() => facts.git.tracked(repository, repository.root, [`:(literal)${path}`]))?.length !== 0);
  if (secret && path && !isTracked) inspection.holders.push(path);
  if (secret && isTracked)
    inspection.findings.push(
      findingFor(
        intent,
        'COMMITTED',
        path
          ? `would write ${spell(secret)} into ${shortPath(path, places)}, which git tracks`
          : `would put ${spell(secret)} into git`,
        flowOf(secret, path ? shortPath(path, places) : 'git'),
      ),
    );
}

/** Looks for secrets in all that a call sends away, commits or writes. */
export function findLeaks(intents: readonly Intent[], context: Context): Inspection {
  const inspection: Inspection = { findings: [], holders: [] };
  for (const intent of intents.filter(({ outgoing }) => outgoing)) {
    if (intent.kind === 'write' || intent.kind === 'vcs') storing(intent, context, inspection);
    else if (intent.remote) sending(intent, context, inspection);
  }
  return inspection;
}
