import { childOf, isWithin, shortPath } from '../../model/paths.ts';
import { isKnown } from '../../model/text.ts';
import type { Location } from '../files/locate.ts';
import { emit, type Scope } from '../scope.ts';
import { holdsOwnEntry, judgeSettings, type SettingsKind } from './judgement.ts';

const FILES: readonly (readonly [folder: string, name: string, kind: SettingsKind, variable?: string])[] = [
  ['.claude', 'settings.json', 'claude', 'CLAUDE_CONFIG_DIR'],
  ['.claude', 'settings.local.json', 'claude'],
  ['.codex', 'hooks.json', 'codex-hooks', 'CODEX_HOME'],
  ['.codex', 'config.toml', 'codex-config', 'CODEX_HOME'],
  ['.cursor', 'hooks.json', 'cursor'],
];

/** The settings files of this user and this project, as they are spelled. */
function knownFiles({ analysis: { setting } }: Scope): [string, SettingsKind][] {
  const { home, project } = setting.places;
  return FILES.flatMap(([folder, name, kind, variable]) =>
    [childOf(home, folder), project && childOf(project, folder), variable && setting.env[variable]].flatMap(
      (each): [string, SettingsKind][] => (each ? [[childOf(each, name), kind]] : []),
    ),
  );
}

function kindOf(scope: Scope, { path, alias = path }: Location): SettingsKind | undefined {
  if (!/\.(json|toml)$/i.test(path) && !/\.(json|toml)$/i.test(alias)) return undefined;
  const lower = [path, alias].map((each) => each.toLowerCase());
  if (lower.some((each) => each.endsWith('/managed-settings.json'))) return 'claude';
  const byName = FILES.find(([folder, name]) => lower.some((each) => each.endsWith(`/${folder}/${name}`)))?.[2];
  // A dotfile manager keeps the real file elsewhere.
  return byName ?? knownFiles(scope).find(([file]) => scope.analysis.disk.resolve(file, true) === path)?.[1];
}

/** Reports what a write does to the guard. True when the file is one of a host's settings. */
export function inspectSettingsChange(scope: Scope, at: Location, content: string): boolean {
  const kind = kindOf(scope, at);
  if (!kind) return false;
  const { disk, holes, setting } = scope.analysis;
  const after = holes.fill(content);
  const where = shortPath(at.alias ?? at.path, setting.places);
  if (!isKnown(after))
    emit(scope, {
      kind: 'guard',
      action: 'unseen',
      path: at.path,
      detail: `would change ${where} in a way that cannot be seen`,
    });
  for (const { action, detail } of isKnown(after)
    ? judgeSettings(kind, holes.fill(disk.text(at.path) ?? ''), after)
    : []) {
    emit(scope, { kind: 'guard', action, path: at.path, detail: `${detail}, in ${where}` });
  }
  return true;
}

/** Reports the hook entries that go when `path` does. */
export function inspectSettingsRemoval(scope: Scope, path: string): void {
  const { disk, setting } = scope.analysis;
  for (const [file, kind] of knownFiles(scope)) {
    const goes = isWithin(file, path) || isWithin(disk.resolve(file, true), path);
    if (goes && holdsOwnEntry(kind, disk.text(disk.resolve(file, true)) ?? '')) {
      emit(scope, {
        kind: 'guard',
        action: 'remove-entry',
        path: file,
        detail: `would remove Interlock's hook entry, in ${shortPath(file, setting.places)}`,
      });
    }
  }
}
