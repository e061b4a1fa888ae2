export type { Schedule, ScheduleFields, ShownSchedule } from './schedule.entity.js';
export { Scheduler } from './scheduler.js';
export { Schedules } from './schedules.js';
export { SchedulesModule } from './schedules.module.js';
