import type { OwnedRun } from '#runs';

/** How many of a run's last attempts are made on probation. */
const PROBATION_ATTEMPTS = 2;

/**
 * A run that kills its worker stalls every run beside it, and nothing shows which one did it. So a run that is
 * near its last attempt goes on probation, where a worker has only one at a time, and only the culprit runs out.
 */
export class Probation {
  /** A run that has stalled this often needs the place. */
  private readonly suspectAt: number;
  private holder?: { runId: string; run?: OwnedRun };

  constructor(maxAttempts: number) {
    this.suspectAt = Math.max(0, maxAttempts - PROBATION_ATTEMPTS);
  }

  /** Reserves the place if the run may need it and it is free. Gives the limit on stalls that its claim must keep. */
  enter(runId: string, stalls: number): number | null {
    const isFree = !this.holder || this.holder.run?.hasProgressed;
    if (stalls < this.suspectAt || !isFree) return this.suspectAt;
    this.holder = { runId };
    return null;
  }

  /** Keeps a reserved place only if the claim shows that the run needs it. */
  confirm(run: OwnedRun): void {
    if (this.holder?.runId !== run.claim.id) return;
    this.holder = run.claim.stalls > this.suspectAt ? { runId: run.claim.id, run } : undefined;
  }

  leave(runId: string): void {
    if (this.holder?.runId === runId) this.holder = undefined;
  }
}
