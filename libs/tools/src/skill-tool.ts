import { posix } from 'node:path';
import { type Skill, SKILL_FILE, type SkillTexts } from '#config';
import { READ_SKILL } from './builtin/names.js';
import { compileSchema } from './json-schema.js';
import { ToolFailure } from './tool-failure.js';
import type { ToolDefinition } from './tool.types.js';

const MOST_FILES_NAMED = 50;

const PARAMETERS = {
  type: 'object',
  properties: {
    name: { type: 'string', description: "The skill's name." },
    file: { type: 'string', description: 'A file that the skill mentions. Leave it out to read the skill itself.' },
  },
  required: ['name'],
};
const findProblem = compileSchema(PARAMETERS, 'arguments');

/** For the prompt. */
export function describeSkills(skills: Skill[]): string {
  const lines = skills.map(({ name, description }) => `- ${name}: ${description}`);
  return [`You have these skills. Before a task that one is for, read it with ${READ_SKILL}.`, ...lines].join('\n');
}

/** It reads only what was stored with the agent's version, and never the disk. */
export function defineSkillTool(readTexts: () => Promise<SkillTexts>): ToolDefinition {
  return {
    name: READ_SKILL,
    description: "Read a skill's instructions, or one of its files.",
    parameters: PARAMETERS,
    findProblem,
    idempotent: true,
    vouches: 'system',
    async run(args) {
      const { name, file } = args as { name: string; file?: string };
      const files = pick(await readTexts(), name, 'There is no such skill');
      return pick(files, posix.normalize(file || SKILL_FILE), "This skill's folder has no such text file");
    },
  };
}

function pick<Value>(all: Record<string, Value>, key: string, problem: string): Value {
  if (Object.hasOwn(all, key)) return all[key]!;
  throw new ToolFailure('none', `${problem}. There are: ${Object.keys(all).slice(0, MOST_FILES_NAMED).join(', ')}.`);
}
