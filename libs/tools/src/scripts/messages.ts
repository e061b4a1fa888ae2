// What passes between a script's run and the process that executes it.

export const SCRIPT_LIMITS = { seconds: 5, memoryMb: 256, calls: 1000 };

export const ANOTHER_WAY = 'It took another way when it was run again.';
export const OUT_OF_TIME = `It computed for over ${SCRIPT_LIMITS.seconds} s.`;
export const OUT_OF_MEMORY = `It needed over ${SCRIPT_LIMITS.memoryMb} MB of memory.`;

/** The result of a script's call, by that call's place among them. */
export interface Delivery {
  index: number;
  /** What the clock says from here on, in milliseconds since 1970. */
  now: number;
  text: string;
  isJson?: boolean;
  /** Makes the call throw. */
  code?: string;
}

export interface ScriptJob {
  /** Names one execution. */
  id: string;
  /** Only with its first job. */
  start?: { code: string; seed: number; now: number };
  /** How many deliveries it has had before these. */
  delivered: number;
  deliveries: Delivery[];
}

export interface ScriptEnd {
  /** What it returned or threw. */
  text: string;
  logged?: string;
  /** After `broken` it has passed a limit or taken another way, and calls that have not started never do. */
  as: 'returned' | 'threw' | 'broken';
}

/** `lost` says that this process does not have the execution where its run left it. */
export type ScriptProgress =
  { calls: { name: string; arguments: string }[]; end?: ScriptEnd; isLarge?: boolean } | 'lost';
