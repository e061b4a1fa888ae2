import { Injectable } from '@nestjs/common';

@Injectable()
export class ExtractionQueue {
  /** Extraction is not built yet, so this does nothing. */
  afterRun(run: { id: string; user_id: string }): void {
    void run;
  }
}
