import { Module } from '@nestjs/common';
import { RunnerModule } from '#engine';
import { SessionsModule } from '#sessions';
import { Replayer } from './replayer.js';

/** With the sessions' module, which checks each agent against the tools and models, as a start does. */
@Module({ imports: [RunnerModule, SessionsModule], providers: [Replayer], exports: [Replayer] })
export class ReplayModule {}
