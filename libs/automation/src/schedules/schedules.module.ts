import { Module } from '@nestjs/common';
import { AuthModule } from '#auth';
import { repositoriesOf } from '#database';
import { RunsModule } from '#runs';
import { SessionsModule } from '#sessions';
import { Schedule } from './schedule.entity.js';
import { Scheduler } from './scheduler.js';
import { Schedules } from './schedules.js';

@Module({
  imports: [AuthModule, RunsModule, SessionsModule],
  providers: [...repositoriesOf(Schedule), Scheduler, Schedules],
  exports: [Scheduler, Schedules],
})
export class SchedulesModule {}
