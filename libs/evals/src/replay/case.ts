import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import type { Brief, RecalledMemory } from '#agent';
import { messageOf, StartError } from '#core';
import type { AttachedContent } from '#files';
import type { SourceText } from '#provenance';
import type { PastCall, RunOptions, RunStatus, Turn } from '#runs';

const FORMAT = 1;

/** What a run did: all that a replay compares, and its words. */
export interface Conduct {
  calls: PastCall[];
  status: RunStatus;
  /** The error's code, if it failed. */
  error: string | null;
  reply: string | null;
  /** Its structured answer. */
  output?: unknown;
}

/** A past run, with all that it was told. */
export interface Case {
  run_id: string;
  began_at: string;
  message: string;
  is_answer: boolean;
  options: RunOptions;
  user: Brief['user'];
  memories: RecalledMemory[];
  earlier_memories?: RecalledMemory[];
  history: (Turn & { brought?: SourceText[] })[];
  replaced_calls: PastCall[];
  /** By file id. */
  files: Record<string, AttachedContent>;
  brought: SourceText[];
  recorded: Conduct;
}

const list = z.array(z.looseObject({}));
const object = z.looseObject({});

const fileSchema = z.object({
  format: z.literal(FORMAT),
  cases: z.array(
    z.looseObject({
      run_id: z.string(),
      began_at: z.iso.datetime(),
      message: z.string(),
      options: object,
      user: object,
      memories: list,
      history: z.array(z.looseObject({ turn: z.int(), user_message: z.string(), steps: list })),
      replaced_calls: list,
      files: object,
      brought: list,
      recorded: z.looseObject({
        status: z.string(),
        calls: z.array(z.looseObject({ name: z.string(), result: z.string() })),
      }),
    }),
  ),
});

export function saveCases(path: string, cases: Case[]): void {
  try {
    writeFileSync(path, `${JSON.stringify({ format: FORMAT, cases }, null, 2)}\n`);
  } catch (error) {
    throw new StartError(`--save can't write its file: ${messageOf(error)}.`);
  }
}

export function loadCases(path: string): Case[] {
  let written: unknown;
  try {
    written = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new StartError(`--from can't read ${path}: ${messageOf(error)}.`);
  }
  const [issue] = fileSchema.safeParse(written).error?.issues ?? [];
  if (issue)
    throw new StartError(`${path} is not a file from --save: ${issue.path.join('.') || 'the file'}: ${issue.message}.`);
  return (written as { cases: Case[] }).cases;
}
