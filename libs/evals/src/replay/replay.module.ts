import { Module } from '@nestjs/common';
import { AgentModule } from '#agent';
import { SessionsModule } from '#sessions';
import { Replayer } from './replayer.js';

/** With the sessions' module, which checks each agent against the tools and models, as a start does. */
@Module({ imports: [AgentModule, SessionsModule], providers: [Replayer], exports: [Replayer] })
export class ReplayModule {}
