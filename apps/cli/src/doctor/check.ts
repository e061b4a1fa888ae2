export interface Check {
  subject: string;
  /** Gives what it found in order. Rejects with the fault, in words that name the setting and the cure. */
  run(signal: AbortSignal): Promise<string>;
}

export function fault(problem: string, cure: string): Error {
  return new Error(`${problem.trim().replace(/[^.!?]$/, '$&.')} ${cure}`);
}
