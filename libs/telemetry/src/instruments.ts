import { Injectable } from '@nestjs/common';
import { Metrics } from './metrics.js';
import { RunEndings } from './run-endings.js';
import { Tracing } from './tracing/tracing.js';

/** All that a worker reports a run to. */
@Injectable()
export class Instruments {
  constructor(
    readonly metrics: Metrics,
    readonly tracing: Tracing,
    readonly endings: RunEndings,
  ) {}
}
