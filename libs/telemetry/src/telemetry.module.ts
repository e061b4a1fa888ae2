import { Global, Module } from '@nestjs/common';
import { Config } from '#config';
import { Log } from './log.js';

@Global()
@Module({
  providers: [{ provide: Log, inject: [Config], useFactory: (config: Config): Log => Log.create(config) }],
  exports: [Log],
})
export class TelemetryModule {}
