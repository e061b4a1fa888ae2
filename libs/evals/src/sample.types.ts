export interface ToolUse {
  name: string;
  /** As JSON text. */
  arguments: string;
  result: string;
  failed: boolean;
}

export interface JudgedTurn {
  message: string;
  tool_calls: ToolUse[];
  reply: string;
}

/** What the judge is shown: an exchange, and whatever else its source knows that the agent knew. */
export interface Evidence extends JudgedTurn {
  time?: string;
  system_prompt?: string;
  username?: string;
  memories?: string[];
  earlier_turns?: JudgedTurn[];
}

export interface Sample {
  /** A run's id, or a Langfuse trace's. */
  id: string;
  evidence: Evidence;
}

export interface Selection {
  since: Date;
  limit: number;
}
