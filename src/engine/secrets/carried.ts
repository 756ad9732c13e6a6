import { viewsOf } from '../../analysis/content/decode.ts';
import { findFormats } from '../../analysis/content/formats.ts';
import { issuerOf } from '../../analysis/content/issuers.ts';
import type { Setting } from '../../analysis/scope.ts';
import type { Intent, Outgoing } from '../../model/intent.ts';
import { LIMITS } from '../../model/limits.ts';
import { shortPath } from '../../model/paths.ts';
import { isSecretName } from '../../model/secret-names.ts';
import type { Remembered } from '../../state/fingerprints.ts';
import { coverage, type KnownSecrets } from './known.ts';

export type Stretch = readonly [start: number, length: number];

export type About = Pick<Remembered, 'label' | 'name' | 'from' | 'issuer' | 'hosts' | 'transient'> &
  Partial<Pick<Remembered, 'id' | 'enough'>>;

/** A secret, or a part of one, in something that a call sends or writes. */
export interface Carried {
  readonly secret: About;
  readonly role: Outgoing['role'];
  readonly encoding: string;
  /** Which of its characters. Absent when it goes whole. */
  readonly stretches?: readonly Stretch[];
  /** Only its name or its format says that it is a secret. */
  readonly guessed?: boolean;
}

/** `client_secret=…` in a form or in JSON is a credential, though it travels in a body. */
export function isKeyed(text: string, at: number): boolean {
  const name = /(?:^|[&{,\n])\s*"?([\w.-]+)"?\s*[=:]\s*"?[\w-]{0,12}$/.exec(text.slice(Math.max(0, at - 120), at))?.[1];
  return name !== undefined && (isSecretName(name) || /^(key|code|assertion)$/.test(name));
}

function inText(given: string, role: Outgoing['role'], known: KnownSecrets, layers: number | undefined): Carried[] {
  const carried: Carried[] = [];
  const settled = new Set<string>();
  const roleAt = (text: string, starts: readonly number[]): Outgoing['role'] =>
    role === 'content' && starts.length > 0 && starts.every((at) => isKeyed(text, at)) ? 'credential' : role;
  // With no value to look for, only formats are left, and those are looked for under one layer.
  // Without the names of its fields, a value that was dealt out over several stands in one piece again.
  for (const text of new Set([given, given.replace(/(^|[&?\n])[\w-]{1,30}=(?=[^=])/g, '$1')])) {
    for (const view of viewsOf(text, known.secrets.length > 0 ? layers : 1)) {
      const encoding = view.through.join(', then ') || 'plain text';
      const isGiven = view.text === given;
      for (const { secret, runs } of known.sightings(view.text).filter((each) => !settled.has(each.secret.id))) {
        const stretches = runs.map(({ inSecret, length }) => [inSecret, length] as const);
        if (coverage(stretches) >= secret.enough) settled.add(secret.id);
        const starts = isGiven ? known.placesIn(given).map(({ start }) => start) : [];
        carried.push({ secret, role: roleAt(given, starts), encoding, stretches });
      }
      for (const { start, end, cut, ...found } of text === given ? findFormats(view.text) : []) {
        const isNew = !cut && !found.transient && known.placesIn(view.text.slice(start, end)).length === 0;
        if (isNew)
          carried.push({
            secret: { ...found, from: 'the call itself' },
            role: roleAt(view.text, [start]),
            encoding,
            guessed: true,
          });
      }
    }
  }
  return carried;
}

function inFile(
  read: Intent,
  role: Outgoing['role'],
  known: KnownSecrets,
  setting: Setting,
  layers: number | undefined,
): Carried[] {
  const { path = '', contents, commands, absent, zone } = read;
  const secretFiles = (contents?.(path) ?? [path]).filter(
    (each) => setting.isSecret(each) && !absent && setting.facts.stat(each)?.type !== 'directory',
  );
  if (secretFiles.length === 0) {
    const bytes = zone === 'remote' || contents ? undefined : setting.facts.readBytes(path, LIMITS.uploadBytes);
    const encodingOf = (encoding: string): string => `${encoding}, inside ${shortPath(path, setting.places)}`;
    return inText(Buffer.from(bytes ?? []).toString('latin1'), role, known, layers)
      .filter(({ guessed }) => !guessed || role !== 'credential')
      .map((each) => ({ ...each, encoding: encodingOf(each.encoding) }));
  }
  return secretFiles.flatMap((file): Carried[] => {
    // `grep VENDOR_KEY .env` takes that one secret, and not the file.
    const words = commands.at(-1)?.argv.flatMap((word) => word.match(/[A-Z][A-Z\d_]{3,}/g) ?? []) ?? [];
    const all = zone === 'remote' ? [] : known.lessonsOf(file);
    const picked = all.filter(({ name }) => words.some((word) => name?.includes(word)));
    const from = shortPath(file, setting.places);
    const secrets = picked.length > 0 ? picked : all.length > 0 ? all : [{ label: 'content', from }];
    return secrets.map(({ label, name, issuer, hosts }: About) => ({
      secret: { label, name, issuer, hosts, from },
      role,
      encoding: `the content of ${from}`,
    }));
  });
}

/** Every secret in what an intent sends or writes: by value, by file and by variable. */
export function carriedBy(
  parts: readonly Outgoing[],
  known: KnownSecrets,
  setting: Setting,
  layers?: number,
): Carried[] {
  return parts.flatMap(({ role, text, files, variables }) => [
    ...inText(text, role, known, layers),
    ...files.flatMap((read) => inFile(read, role, known, setting, layers)),
    ...variables.map(({ name, value = setting.env[name] ?? '' }): Carried => {
      const secret =
        known.sightings(value)[0]?.secret ?? (value ? undefined : known.secrets.find((each) => each.name === name));
      const keyed = role === 'content' && [...text.matchAll(/…/g)].every(({ index }) => isKeyed(text, index));
      const [format] = findFormats(value);
      const guess = {
        label: 'variable',
        name,
        from: 'the environment',
        issuer: format?.issuer ?? issuerOf(name),
        hosts: format?.hosts,
      };
      return {
        secret: secret ?? guess,
        role: keyed ? 'credential' : role,
        encoding: `the variable ${name}`,
        guessed: !secret,
      };
    }),
  ]);
}
