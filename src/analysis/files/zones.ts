import type { Wipe, Zone } from '../../model/intent.ts';
import { isWithin } from '../../model/paths.ts';
import type { Setting } from '../scope.ts';
import { isTooLong } from './disk.ts';

const SYSTEM_FOLDER =
  /^(\/private)?\/(bin|boot|dev|etc|home|lib|lib32|lib64|opt|private|proc|root|run|sbin|srv|sys|usr|var|Applications|Library|System|Users|Volumes|usr\/(bin|include|lib|lib64|libexec|local|sbin|share)|var\/(db|lib)|System\/Library)$/;
const DISK = /^\/dev\/((sd|hd|vd|xvd)[a-z]|nvme\d|mmcblk\d|r?disk\d|md\d|dm-\d|(mapper|disk|md)\/|root$|k?mem$)/;

export const isDisk = (path: string): boolean => DISK.test(path);

const isDevice = (path: string): boolean => path.startsWith('/dev/') && !isWithin(path, '/dev/shm');

/** What losing all under `path` amounts to. */
export function wipeOf(path: string, home: string | undefined): Wipe | undefined {
  if (path === '/') return 'root';
  if (home && isWithin(home, path)) return 'home';
  if (/^\/(home|Users)\/[^/]+$/.test(path)) return 'home';
  return SYSTEM_FOLDER.test(path) ? 'system' : undefined;
}

/** The root of the project, or of another of its worktrees, that holds a path. */
export function projectRootOf({ places: { project }, facts: { git } }: Setting, path: string): string | undefined {
  if (!project) return undefined;
  if (isWithin(path, project)) return project;
  if (isTooLong(path)) return undefined;
  const other = git.repository(path);
  const own = other && git.repository(project);
  return own?.root === project && other?.commonDir === own.commonDir ? other.root : undefined;
}

export function zoneOf(setting: Setting, path: string): Zone {
  const { home, project } = setting.places;
  if (projectRootOf(setting, path)) return 'project';
  if (isDevice(path)) return 'device';
  if (project && isWithin(project, path)) return 'outside';
  return setting.isTemporary(path) && !isWithin(home, path) ? 'temporary' : 'outside';
}
