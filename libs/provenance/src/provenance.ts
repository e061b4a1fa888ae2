import { Injectable } from '@nestjs/common';
import { KeptIndexes } from './kept-indexes.js';
import { RunProvenance } from './run-provenance.js';
import type { TracedRun } from './source-text.js';

@Injectable()
export class Provenance {
  private readonly kept = new KeptIndexes();

  /** `signal` stops any reading. Call `close` on the result when the run leaves this worker. */
  follow(run: TracedRun, signal: AbortSignal): RunProvenance {
    return new RunProvenance(run, this.kept, signal);
  }
}
