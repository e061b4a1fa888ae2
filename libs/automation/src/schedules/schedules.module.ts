import { Module } from '@nestjs/common';
import { AuthModule } from '#auth';
import { repositoriesOf } from '#database';
import { RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { Workflows } from '../workflows/workflows.js';
import { Schedule } from './schedule.entity.js';
import { Scheduler } from './scheduler.js';
import { Schedules } from './schedules.js';

@Module({
  imports: [AuthModule, RunsModule, SessionsModule],
  providers: [...repositoriesOf(Schedule), Scheduler, Schedules, Workflows],
  exports: [Scheduler, Schedules, Workflows],
})
export class SchedulesModule {}
