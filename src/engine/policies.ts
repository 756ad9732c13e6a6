import builtIn from 'built:policy';
import { lstatSync } from 'node:fs';
import { LIMITS } from '../model/limits.ts';
import { messageOf } from '../model/text.ts';
import type { Policy } from '../policy/compiled.ts';
import { nameFor, readBytes, writeAtomically } from '../state/files.ts';
import { trustFile } from '../state/trust.ts';
import type { Machine, Project } from './machine.ts';

export interface ActivePolicy {
  readonly policy: Policy;
  /** What the person should hear about it. */
  readonly notices: readonly string[];
}

export const POLICY_NAMES = ['policy.yaml', 'policy.yml', 'policy.json'];

function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    // A folder that may not be entered may well hold a policy.
    return (error as { code?: string }).code === 'EACCES';
  }
}

export const policyFileIn = (folder: string): string | undefined =>
  POLICY_NAMES.map((name) => `${folder}/${name}`).find(isThere);

export const untrustedNotice = (file: string): string =>
  `${file} has no effect, because you have not trusted it. Review it with: interlock trust add`;

function bytesOf(path: string): Buffer {
  try {
    const bytes = readBytes(path, LIMITS.policyBytes * 4);
    return Buffer.concat([Buffer.from(`${bytes?.length}\n`), bytes ?? Buffer.alloc(0)]);
  } catch (error) {
    return Buffer.from(messageOf(error));
  }
}

/**
 * The cache is a line that lists the files it was made from, a line of compiled policy, and those files' bytes.
 * Comparing bytes, where times and sizes would be quicker, is what makes every edit apply from the next call.
 */
function fromCache(path: string, key: string): ActivePolicy | undefined {
  try {
    const cache = readBytes(path) ?? Buffer.alloc(0);
    const [first, second] = [cache.indexOf('\n'), cache.indexOf('\n', cache.indexOf('\n') + 1)];
    const header = JSON.parse(cache.toString('utf8', 0, first));
    const fresh = header.key === key && cache.subarray(second + 1).equals(Buffer.concat(header.inputs.map(bytesOf)));
    return fresh ? JSON.parse(cache.toString('utf8', first, second)) : undefined;
  } catch {
    return undefined;
  }
}

/** The policy for a project, as fast as it can be had. */
export function activePolicy(machine: Machine, project: Project | undefined): ActivePolicy {
  const { state, managed, parts } = machine;
  const overlay = project && policyFileIn(`${project.root}/.interlock`);
  const trust = project && isThere(trustFile(state, project.id)) ? trustFile(state, project.id) : undefined;
  const found = [policyFileIn(managed), policyFileIn(state), trust];
  if (!found.some(Boolean)) return { policy: JSON.parse(builtIn), notices: overlay ? [untrustedNotice(overlay)] : [] };

  const key = JSON.stringify([BUILD, found, overlay, trust && project?.root]);
  const path = `${state}/cache/${nameFor(overlay || trust ? (project?.root ?? '') : 'policy')}`;
  const cached = fromCache(path, key);
  if (cached) return cached;

  const inputs = new Map<string, Buffer>();
  const note = (file: string): void => void inputs.set(file, inputs.get(file) ?? bytesOf(file));
  const { policy, notices } = parts.assemblePolicy(machine, project, { note, keeps: true });
  try {
    const lines = [
      { key, inputs: [...inputs.keys()] },
      { policy, notices },
    ].map((each) => Buffer.from(`${JSON.stringify(each)}\n`));
    writeAtomically(path, Buffer.concat([...lines, ...inputs.values()]));
  } catch {
    // Without a cache the next call is slower, and just as right. `doctor` reports a state that cannot be written.
  }
  return { policy, notices };
}
