import { ApiProperty } from '@nestjs/swagger';
import type { Delivery } from '#automation';
import { WEBHOOK_EVENTS, type WebhookEvent } from '#config';
import type { OutboxStatus } from '#platform';
import { Choice, Id, NullableText, Time } from '../http/fields.js';
import { PageQuery } from '../http/paging.js';

const STATUSES: OutboxStatus[] = ['pending', 'delivered', 'failed'];

export class DeliveriesQuery extends PageQuery {
  @Choice([...STATUSES, 'failing'], {
    optional: true,
    description: '`failing` is those that have failed, and the pending ones whose latest attempt did.',
  })
  status?: OutboxStatus | 'failing';
}

export class DeliveryDto implements Delivery {
  @Id('Its `webhook-id`.') id!: string;
  @NullableText('https://shop.example/hooks', 'Without its query. Null if the receiver was removed.') url!:
    string | null;
  @ApiProperty({ enum: WEBHOOK_EVENTS }) type!: WebhookEvent;
  @Id() run_id!: string;
  @ApiProperty({ enum: STATUSES }) status!: OutboxStatus;
  @ApiProperty({ example: 1 }) attempts!: number;
  @NullableText(null) last_error!: string | null;
  @Time({ nullable: true }) last_attempt_at!: Date | null;
  @Time({ nullable: true }) next_attempt_at!: Date | null;
  @Time() created_at!: Date;
}
