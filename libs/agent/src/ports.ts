import type { EndUser, Role } from '#auth';
import type { Meter, Piece } from '#llm';
import type { SourceText, SourceTurn } from '#provenance';
import type {
  Arguments,
  BackgroundState,
  ToolResult,
  DoubtfulRun,
  NewStep,
  PastCall,
  RunOptions,
  RunSpec,
  Step,
  Trigger,
  Turn,
} from '#runs';
import type { AttachedFiles } from './attachments.js';

/** The run's state. The loop keeps none of its own, so any worker can pick it up from here. */
export interface Journal {
  readonly steps: readonly Step[];
  /** Aborts when the run is lost or out of time. */
  readonly signal: AbortSignal;
  record(...steps: NewStep[]): void;
  /** Stores what was recorded. A commit that is not awaited still lands before the next. */
  commit(): Promise<void>;
  /** Stores what was recorded, and leaves the run until its waits have ended. */
  park(): Promise<void>;
  stream(iteration: number, piece: Piece): void;
  /** Throws unless the run is still this worker's. */
  confirmLease(): Promise<void>;
}

export interface RecalledMemory {
  id: string;
  content: string;
}

/** All that a run is given besides its journal. */
export interface Brief {
  run: {
    id: string;
    user_id: string;
    session_id: string;
    turn: number;
    user_message: string;
    is_answer: boolean;
    /** Null in a plain session. */
    agent: string | null;
    trigger: Trigger;
    options: RunOptions;
    /** How many agents stand above it. */
    depth: number;
    /** These two are null unless it is a child run or a background call. */
    parent_run_id: string | null;
    root_session_id: string | null;
  };
  spec: RunSpec;
  user: { name: string | null; endUser?: EndUser; role?: Role };
  beganAt: Date;
  session: {
    /** Of the turns before `history`. */
    summary: string | null;
    /** This turn and those before it are out of the model's context. */
    cut_turn: number;
    /** The messages of this turn and those before it were deleted. */
    cleared_turn: number;
    /** Of the latest run that replaced others. What was made of the turns before it may be out of date. */
    replacing_turn: number;
  };
  /** The session's earlier turns, oldest first. */
  history: Turn[];
  /** Takes the turns up to `through` out of the session's later requests, and gives the summary that stands for them. */
  cut: (through: number) => Promise<string | null>;
  /** The calls that may have run in the runs that this one replaces. */
  replacedCalls: PastCall[];
  /** Earlier turns with their calls and results, however long ago. */
  readTurns: (first: number, last: number) => Promise<SourceTurn[]>;
  readBackgroundState: () => Promise<BackgroundState>;
  readDoubtfulRuns: () => Promise<DoubtfulRun[]>;
  /** Counts what the run's model calls cost and no step holds. */
  meter?: Meter;
  /** Whether a callback has come for a call that is not yet known to wait. */
  hasEarlyResult: (callId: string) => Promise<boolean>;
  /** Recalled for this message. */
  memories: RecalledMemory[];
  /** Recalled for those in `history`. */
  earlierMemories?: RecalledMemory[];
  /** The files of this message and of those in `history`. */
  files: AttachedFiles;
  /** The files of this message, as sources. */
  brought: SourceText[];
  /** In a replay: the result of each call that has passed its checks, in place of any approval, wait or tool. */
  standIn?: (name: string, modelsArguments: Arguments) => ToolResult;
  /** Unset unless another run handed this one its work. It gives nothing if that run's messages were deleted. */
  readParent?: () => Promise<ParentBrief | undefined>;
}

/** The part of a brief that can be a source for a value. */
export interface SourceBrief extends Pick<
  Brief,
  'user' | 'beganAt' | 'readTurns' | 'memories' | 'earlierMemories' | 'brought' | 'readParent'
> {
  run: Pick<Brief['run'], 'id' | 'user_id' | 'session_id' | 'turn' | 'user_message' | 'trigger' | 'options'>;
  spec: Pick<RunSpec, 'prompt'>;
  session: Pick<Brief['session'], 'cleared_turn' | 'replacing_turn'>;
  replacedCalls?: PastCall[];
  isReplaced?: boolean;
}

export interface ParentBrief extends SourceBrief {
  /** Up to the call that started its inner run. */
  steps: Step[];
}
