import { Module } from '@nestjs/common';
import { AgentModule } from '#agent';
import { MemoryModule } from '#memory';
import { RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { Briefing } from './briefing.js';
import { Leases } from './leases.js';
import { ProbeServer } from './probe-server.js';
import { RunDriver } from './run-driver.js';
import { RunPool } from './run-pool.js';
import { RunProcessor } from './run.processor.js';
import { Sweep } from './sweep.js';

@Module({
  imports: [AgentModule, MemoryModule, RunsModule, SessionsModule],
  providers: [Briefing, Leases, ProbeServer, RunDriver, RunPool, RunProcessor, Sweep],
})
export class WorkerModule {}
