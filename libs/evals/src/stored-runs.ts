import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { type Ending, IS_KNOWN_TO_MODEL, type NewStep, recalledIds, replyOf, unprivateArguments } from '#runs';
import type { JudgedTurn, Sample, Selection, ToolUse } from './sample.types.js';

const EARLIER_TURNS = 5;

interface RunRow {
  id: string;
  user_id: string;
  session_id: string;
  turn: number;
  created_at: Date;
  cleared_turn: number;
  system_prompt: string | null;
  username: string | null;
}

interface TurnRow {
  user_message: string;
  ending: Ending | null;
  steps: NewStep[];
}

/** The runs of every account that ended with a reply, for the operator. */
@Injectable()
export class StoredRuns {
  constructor(private readonly database: Database) {}

  async recent({ since, limit }: Selection): Promise<Sample[]> {
    const runs = await this.database.query<RunRow>(
      `SELECT run.*, cleared_turn, users.username, coalesce(
         (SELECT payload->>'prompt' FROM steps WHERE run_id = run.id AND step_type = 'hook' AND payload->>'hook' = 'prompt'),
         body->>'prompt'
       ) AS system_prompt
       FROM (
         SELECT id, user_id, session_id, turn, spec_id, created_at, completed_at FROM runs
         WHERE status IN ('completed', 'needs_input') AND trigger NOT IN ('background', 'staff') AND NOT is_held_back AND NOT is_for_staff
           AND completed_at >= $1
         ORDER BY completed_at DESC LIMIT $2
       ) run JOIN sessions ON sessions.id = run.session_id JOIN users ON users.id = run.user_id
       JOIN specs ON specs.id = spec_id
       ORDER BY completed_at DESC`,
      [since, limit],
    );
    const samples: Sample[] = [];
    for (const run of runs) samples.push(...(await this.sampleOf(run)));
    return samples;
  }

  /** None if the run's session was deleted meanwhile. */
  private async sampleOf(run: RunRow): Promise<Sample[]> {
    const firstTurn = Math.max(run.turn - EARLIER_TURNS, run.cleared_turn < run.turn ? run.cleared_turn + 1 : 1);
    const turns = await this.database.query<TurnRow>(
      `SELECT user_message, ending, (
         SELECT coalesce(json_agg(json_build_object('step_type', step_type, 'payload', payload) ORDER BY seq), '[]')
         FROM steps WHERE run_id = runs.id AND step_type IN ('tool_call', 'tool_result', 'memory_recall')
       ) AS steps
       FROM runs WHERE user_id = $1 AND session_id = $2 AND turn BETWEEN $3 AND $4 AND (turn = $4 OR ${IS_KNOWN_TO_MODEL})
       ORDER BY turn`,
      [run.user_id, run.session_id, firstTurn, run.turn],
    );
    const own = turns.pop();
    if (!own) return [];
    const memories = await this.database.query<{ content: string }>(
      'SELECT content FROM memories WHERE user_id = $1 AND id = ANY($2)',
      [run.user_id, recalledIds(own.steps)],
    );
    const evidence = {
      time: run.created_at.toISOString(),
      system_prompt: run.system_prompt ?? undefined,
      username: run.username ?? undefined,
      memories: memories.map(({ content }) => content),
      earlier_turns: turns.map(judgedTurnOf),
      ...judgedTurnOf(own),
    };
    return [{ id: run.id, evidence }];
  }
}

function judgedTurnOf({ user_message, ending, steps }: TurnRow): JudgedTurn {
  const results = new Map(
    steps.flatMap((step) => (step.step_type === 'tool_result' ? [[step.payload.call_id, step.payload]] : [])),
  );
  const tool_calls = steps.flatMap((step): ToolUse[] => {
    if (step.step_type !== 'tool_call') return [];
    const { call_id, name, raw_arguments } = step.payload;
    const { result = '', error } = results.get(call_id) ?? {};
    return [
      {
        name,
        arguments: raw_arguments ?? JSON.stringify(unprivateArguments(step.payload)),
        result,
        failed: error !== null,
      },
    ];
  });
  return { message: user_message, tool_calls, reply: replyOf(ending) ?? '' };
}
