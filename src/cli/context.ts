import { assemblePolicy } from '../engine/assemble.ts';
import { findProject, type Machine, type Parts, type Project, thisMachine } from '../engine/machine.ts';
import { search } from '../engine/search.ts';
import { realFacts } from '../facts/real.ts';
import { Misuse } from './terminal.ts';

export const PARTS: Parts = { assemblePolicy, search };

export const machine = (): Machine => thisMachine(process.env, PARTS);

export const projectAt = (folder = process.cwd()): Project | undefined =>
  findProject(realFacts(process.env), machine().home, folder);

export function requireProject(folder = process.cwd()): Project {
  const project = projectAt(folder);
  if (!project) throw new Misuse(`${folder} is not a project. Run this inside one: the home and / never count.`);
  return project;
}
