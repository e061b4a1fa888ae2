import { posix } from 'node:path';
import { type Skill, SKILL_FILE, type SkillTexts } from '#config';
import { READ_SKILL } from './builtin/names.js';
import { compileSchema } from './json-schema.js';
import { ToolFailure } from './tool-failure.js';
import type { ToolDefinition } from './tool.types.js';

const MOST_FILES_NAMED = 50;

const FILE = { type: 'string', description: 'Only for a file that the skill has mentioned.' };

/** For the prompt. */
export function describeSkills(skills: Skill[]): string {
  const lines = skills.map(({ name, description }) => `- ${name}: ${description}`);
  return [`You have these skills. Before a task that one is for, read it with ${READ_SKILL}.`, ...lines].join('\n');
}

/** It reads only what was stored with the agent's version, and never the disk. */
export function defineSkillTool(skills: Skill[], readTexts: () => Promise<SkillTexts>): ToolDefinition {
  const properties = { name: { type: 'string', enum: skills.map(({ name }) => name) }, file: FILE };
  const parameters = { type: 'object', properties, required: ['name'] };
  return {
    name: READ_SKILL,
    description: "Read a skill's instructions, or one of its files.",
    parameters,
    findProblem: compileSchema(parameters, 'arguments'),
    idempotent: true,
    vouches: 'system',
    async run(args) {
      const { name, file } = args as { name: string; file?: string };
      const files = (await readTexts())[name] ?? {};
      const path = posix.normalize(file || SKILL_FILE);
      if (Object.hasOwn(files, path)) return files[path]!;
      const known = Object.keys(files).slice(0, MOST_FILES_NAMED).join(', ');
      throw new ToolFailure('none', `This skill has no such text file. Call again with one of: ${known}.`);
    },
  };
}
