import { Injectable } from '@nestjs/common';
import { Config, type ModelChoice, type RunsEndUser } from '#config';
import { Database } from '#database';
import { asTurns, SourceTurns } from '#engine';
import { AttachedContents } from '#files';
import {
  IS_REPLACED,
  recalledIds,
  ReplacedRuns,
  type Run,
  RunReader,
  RUNS_USER,
  SessionReader,
  type Step,
  withoutSecrets,
} from '#runs';
import type { Selection } from '../sample.types.js';
import type { Case } from './case.js';
import { conductOf } from './conduct.js';

const EARLIER_TURNS = 50;

// A run that a user stopped, or that an outage ended, says nothing of the agent.
const RECENT = `
  SELECT runs.id, runs.user_id, session_id, turn, user_message, is_answer, options, replaces_from, trigger, step_count, runs.created_at,
    cleared_turn, ${RUNS_USER}
  FROM runs JOIN sessions ON sessions.id = session_id JOIN users ON users.id = runs.user_id
  WHERE runs.agent = $1 AND runs.created_at >= $2 AND parent_run_id IS NULL AND turn > cleared_turn AND NOT ${IS_REPLACED}
    AND NOT is_held_back AND NOT is_for_staff AND joined = 0 AND trigger <> 'staff'
    AND (status IN ('completed', 'needs_input') OR ending->'payload'->>'code' = ANY($4))
  ORDER BY runs.created_at DESC, runs.id DESC LIMIT $3`;

const AGENTS_OWN_FAILURES = [
  'max_iterations',
  'max_tokens',
  'loop_detected',
  'invalid_output',
  'ungrounded_answer',
  'reply_refused',
];

type Row = Run & { cleared_turn: number; username: string | null; end_user: RunsEndUser | null; spec: ModelChoice };

/** Reads an agent's past runs as cases. */
@Injectable()
export class StoredCases {
  constructor(
    private readonly database: Database,
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
    private readonly sources: SourceTurns,
    private readonly replaced: ReplacedRuns,
    private readonly attached: AttachedContents,
    private readonly config: Config,
  ) {}

  /** The latest, oldest first. */
  async recent(agent: string, { since, limit }: Selection): Promise<Case[]> {
    const runs = await this.database.queryUnprepared<Row>(RECENT, [agent, since, limit, AGENTS_OWN_FAILURES]);
    const spec = this.config.agents.get(agent) ?? {};
    const cases: Case[] = [];
    for (const run of runs.reverse()) cases.push(await this.caseOf({ ...run, spec }));
    return cases;
  }

  private async caseOf(run: Row): Promise<Case> {
    const { id, user_id, options } = run;
    const steps = await this.reader.journal(id, run.step_count);
    const history = await this.historyOf(run);
    const given = options.history ? asTurns(id, options.history) : history;
    const files = await this.attached.load(
      user_id,
      [...given, options].map(({ attachments }) => attachments ?? []),
      this.config.settingsOf(run.spec),
    );
    return {
      run_id: id,
      began_at: steps[0]?.occurred_at ?? run.created_at.toISOString(),
      message: run.user_message,
      is_answer: run.is_answer,
      options,
      user: { name: run.username, endUser: run.end_user ?? undefined },
      memories: await this.memoriesOf(user_id, steps),
      earlier_memories: await this.memoriesOf(
        user_id,
        history.flatMap((turn) => turn.steps),
      ),
      history,
      replaced_calls: await this.replaced.calls(run),
      files: Object.fromEntries([...files].map(([file, content]) => [file.id, content])),
      brought: await this.sources.filesOf(run),
      recorded: conductOf(id, steps),
    };
  }

  private async historyOf({ user_id, session_id, turn, cleared_turn, spec }: Row): Promise<Case['history']> {
    const first = Math.max(cleared_turn + 1, turn - EARLIER_TURNS);
    const history: Case['history'] = [];
    for (const earlier of await this.sessionReader.turns(session_id, first, turn - 1, 'llm_retry')) {
      const brought = await this.sources.filesOf({
        user_id,
        spec,
        options: { attachments: earlier.attachments ?? [] },
      });
      history.push({ ...earlier, steps: earlier.steps.map(withoutSecrets), brought });
    }
    return history;
  }

  private memoriesOf(userId: string, steps: Step[]): Promise<Case['memories']> {
    const ids = recalledIds(steps);
    const sql = 'SELECT id, content FROM memories WHERE user_id = $1 AND id = ANY($2) ORDER BY array_position($2, id)';
    return this.database.query(sql, [userId, ids]);
  }
}
