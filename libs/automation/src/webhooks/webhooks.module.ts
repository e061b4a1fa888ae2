import { Module } from '@nestjs/common';
import { OutboxModule } from '#platform';
import { RunsModule } from '#runs';
import { Deliveries } from './deliveries.js';
import { WebhookSender } from './webhook-sender.js';

@Module({
  imports: [OutboxModule, RunsModule],
  providers: [Deliveries, WebhookSender],
  exports: [Deliveries, WebhookSender],
})
export class WebhooksModule {}
