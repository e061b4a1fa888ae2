import { Module } from '@nestjs/common';
import { EngineModule } from '#engine';
import { ProbeServer } from './probe-server.js';

@Module({ imports: [EngineModule], providers: [ProbeServer] })
export class WorkerModule {}
