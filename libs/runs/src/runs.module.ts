import { Module } from '@nestjs/common';
import { ConnectionsModule } from '#auth';
import { OutboxModule, QueueModule, RedisConnection } from '#platform';
import { Admissions } from './admissions.js';
import { Approvals } from './approvals.js';
import { CitedPassages } from './cited-passages.js';
import { Doubts } from './doubts.js';
import { Amendments } from './journal/amendments.js';
import { Claims } from './journal/claims.js';
import { JournalWriter } from './journal/journal-writer.js';
import { OwnedRuns } from './journal/owned-runs.js';
import { DeltaLog, LocalDeltaLog, RedisDeltaLog } from './live/delta-log.js';
import { LiveFeed } from './live/live-feed.js';
import { RunStreams } from './live/run-streams.js';
import { LeftInInbox } from './left-in-inbox.js';
import { ReplacedRuns } from './replacement.js';
import { RunControl } from './run-control.js';
import { RunLists } from './run-lists.js';
import { RUN_QUEUE, RunQueue } from './run-queue.js';
import { RunReader } from './run-reader.js';
import { RunSubmitter } from './run-submitter.js';
import { SessionReader } from './session-reader.js';
import { Specs } from './specs.js';
import { Budgets } from './usage/budgets.js';
import { Usage } from './usage/usage.js';
import { RunViews } from './view/run-views.js';
import { InnerRuns } from './waits/inner-runs.js';
import { OutsideResults } from './waits/outside-results.js';
import { SignInWaits } from './waits/sign-in-waits.js';
import { Waits } from './waits/waits.js';

const services = [
  Approvals,
  Budgets,
  CitedPassages,
  Claims,
  Doubts,
  InnerRuns,
  LeftInInbox,
  OutsideResults,
  OwnedRuns,
  ReplacedRuns,
  RunControl,
  RunLists,
  RunQueue,
  RunReader,
  RunSubmitter,
  RunViews,
  SessionReader,
  SignInWaits,
  Specs,
  Usage,
  Waits,
];

@Module({
  imports: [ConnectionsModule, OutboxModule, QueueModule.named(RUN_QUEUE)],
  providers: [
    ...services,
    Admissions,
    Amendments,
    JournalWriter,
    LiveFeed,
    RunStreams,
    {
      provide: DeltaLog,
      inject: [RedisConnection],
      useFactory: (redis: RedisConnection | null): DeltaLog => (redis ? new RedisDeltaLog(redis) : new LocalDeltaLog()),
    },
  ],
  exports: services,
})
export class RunsModule {}
