import type { Brief, Prepared, RecalledMemory } from '#agent';
import type { Role } from '#auth';
import type { SkillTexts } from '#config';
import type { SourceText, SourceTurn } from '#provenance';
import type { PastCall, Run, RunSpec, Step } from '#runs';

/** What can be a source for a run's values. */
export interface SourceFacts {
  run: Pick<Run, 'id' | 'user_id' | 'session_id' | 'turn' | 'user_message' | 'trigger' | 'options'>;
  spec: Pick<RunSpec, 'prompt'>;
  user: Brief['user'];
  beganAt: Date;
  /** The messages of `cleared_turn` and before were deleted, and `replacing_turn` is the latest run that replaced others. */
  session: { cleared_turn: number; replacing_turn: number };
  /** The files of this message. */
  brought: SourceText[];
  /** Earlier turns with their calls and results, however long ago. */
  readTurns: (first: number, last: number) => Promise<SourceTurn[]>;
  /** Unset unless another run handed this one its work. It gives nothing if that run's messages were deleted. */
  readParent?: () => Promise<Sources | undefined>;
}

/** With what the run has been told since it began. A parent's steps end with the call that started its inner run. */
export interface Sources extends SourceFacts {
  steps: readonly Step[];
  memories: RecalledMemory[];
  replacedCalls?: PastCall[];
  isReplaced?: boolean;
}

/** All that is known of a run, whether it was read from the database or from a case to replay. */
export type RunFacts = Omit<
  Brief,
  | 'input'
  | 'tools'
  | 'hiddenTools'
  | 'advanceScript'
  | 'context'
  | 'clientContext'
  | 'cacheKey'
  | 'contextTokens'
  | 'isConnected'
  | 'policy'
> &
  SourceFacts & {
    run: Pick<Run, 'is_answer' | 'agent' | 'depth' | 'parent_run_id' | 'root_session_id' | 'root_agent'>;
    user: { role?: Role };
    /** Repeats a read until PostgreSQL answers it. Any read outside a tool needs this, or an outage would fail the run. */
    read: <Result>(query: () => Promise<Result>, signal?: AbortSignal) => Promise<Result>;
    /** Those of the run's own version. Without it they are the config's. */
    readSkillTexts?: () => Promise<SkillTexts>;
    recall: () => Promise<Omit<Prepared, 'grounding'>>;
  };
