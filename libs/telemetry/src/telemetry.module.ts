import { Global, Module } from '@nestjs/common';
import { Config } from '#config';
import { Outbound } from '#outbound';
import { Instruments } from './instruments.js';
import { Log } from './log.js';
import { Metrics } from './metrics.js';
import { RunEndings } from './run-endings.js';
import { Tracing } from './tracing/tracing.js';

@Global()
@Module({
  providers: [
    { provide: Log, inject: [Config], useFactory: (config: Config): Log => Log.create(config) },
    {
      provide: Tracing,
      inject: [Config, Outbound, Metrics, Log],
      useFactory: (config: Config, outbound: Outbound, metrics: Metrics, log: Log): Promise<Tracing> =>
        Tracing.create(config, { outbound, metrics, log }),
    },
    Instruments,
    Metrics,
    RunEndings,
  ],
  exports: [Instruments, Log, Metrics, RunEndings, Tracing],
})
export class TelemetryModule {}
