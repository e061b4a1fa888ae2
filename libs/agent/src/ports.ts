import type { AttachedContent, ToolFiles } from '#files';
import type { Meter, Piece } from '#llm';
import type {
  Approver,
  Arguments,
  Attachment,
  BackgroundCall,
  BackgroundState,
  CallPlace,
  DoubtfulRun,
  Ending,
  GroundingMode,
  NewStep,
  PastCall,
  RunOptions,
  RunSpec,
  Step,
  ToolResult,
  Turn,
} from '#runs';
import type { RunContext, RunsEndUser, ScriptJob, ScriptProgress, ToolDefinition, Workflow } from '#tools';

/** The run's state. The loop keeps none of its own, so any worker can pick it up from here. */
export interface Journal {
  readonly steps: readonly Step[];
  /** Aborts when the run is lost or out of time. */
  readonly signal: AbortSignal;
  record(...steps: NewStep[]): void;
  /** Stores what was recorded. A commit that is not awaited still lands before the next. */
  commit(): Promise<void>;
  /** Stores it with all before it. False, with the ending taken back, if a message has come that it does not answer. */
  end(ending: Ending): Promise<boolean>;
  /** The messages that have joined the run, and are no step yet. */
  unread(): Promise<string[]>;
  /** Stores what was recorded, and leaves the run until its waits have ended. */
  park(): Promise<void>;
  stream(iteration: number, piece: Piece): void;
  progress(callId: string, text: string): void;
  /** Throws unless the run is still this worker's. */
  confirmLease(): Promise<void>;
}

/** What a run is to do. Each kind has its program. */
export type Input =
  | ({ kind: 'turn' } & Omit<Turn, 'id' | 'steps'>)
  | { kind: 'call'; call: BackgroundCall; attachments?: Attachment[] }
  | WorkflowInput;

export interface WorkflowInput {
  kind: 'workflow';
  /** Unset if the config no longer has it. */
  workflow?: Workflow;
  input: unknown;
  findTool(name: string): Promise<ToolDefinition | undefined>;
  /** Whether the agent of that name answers in JSON by itself. */
  hasOutput(agent: string): boolean;
  /** How long its own code may take to come to its next step. */
  idleSeconds: number;
}

export interface RecalledMemory {
  id: string;
  content: string;
}

/** What hooks may give a run before it begins. */
export interface Prepared {
  /** Recalled for this message, and for those in `history`. */
  memories: RecalledMemory[];
  earlierMemories: RecalledMemory[];
  /** Unless it is `off`, the model labels the values of each call. */
  grounding: GroundingMode;
}

/** All that a run is given besides its journal and its hooks. */
export interface Brief {
  input: Input;
  spec: RunSpec;
  tools: ToolDefinition[];
  /** The names of those that are offered only once they have been found. */
  hiddenTools: ReadonlySet<string>;
  /** The searches for tools in the turns that are out of `history`. */
  earlierSearches?: Step[];
  advanceScript: (execution: object, job: ScriptJob) => Promise<ScriptProgress>;
  user: { name: string | null; endUser?: RunsEndUser; tenant?: string };
  /** What each tool is told of the run. */
  context: Omit<RunContext, 'signal'>;
  toolFiles: ToolFiles;
  /** What the client sent with the message, for the runs that this one starts. */
  clientContext?: RunOptions['context'];
  /** Requests with one key begin alike. */
  cacheKey: string;
  /** The input tokens of one request. */
  contextTokens: number;

  /** The session's earlier turns, oldest first. */
  history: Turn[];
  /** The files of this message and of those in `history`. */
  files: ReadonlyMap<Attachment, AttachedContent>;
  /** `cut_turn` and those before it are out of the model's context, and `summary` stands for them. */
  session: { summary: string | null; cut_turn: number };
  /** Takes the turns up to `through` out of the session's later requests, and gives their summary. */
  cut: (through: number) => Promise<string | null>;
  /** Counts what the run's model calls cost and no step holds. */
  meter?: Meter;

  /** The calls that may have run in the runs that this one replaces. */
  replacedCalls: PastCall[];
  readDoubtfulRuns: () => Promise<DoubtfulRun[]>;
  readBackgroundState: () => Promise<BackgroundState>;
  /** Whether a callback has come for a call that is not yet known to wait. */
  hasEarlyResult: (callId: string) => Promise<boolean>;
  /** Whether the run's user has a credential for it. */
  isConnected: (connection: string) => Promise<boolean>;
  /** In a replay: the result of each call that has passed its checks, in place of any approval, wait or tool. */
  standIn?: (name: string, modelsArguments: Arguments) => ToolResult;
  policy: CallPolicy;
}

/** How this run treats its tools' calls. */
export interface CallPolicy {
  /** Undefined if the session's owner decides. */
  approverOf(tool: ToolDefinition): Approver | undefined;
  /** Whether a call that would wait may go on in a run of its own. */
  mayDefer(tool: ToolDefinition): boolean;
  secondsFor(tool: ToolDefinition): number;
  callbackUrlOf(key: string): string;
  /** A tool's text, without secrets and what the team redacts. */
  redact(text: string): Promise<string>;
  /** A result as it is stored and given to the model, or to the code that made its call. */
  asStored<Result extends ToolResult>(given: Result, call?: CallPlace): Result;
}
