import { Module } from '@nestjs/common';
import { Outbox } from './outbox.js';
import { OutboxDrain } from './outbox-drain.js';

@Module({ providers: [Outbox, OutboxDrain], exports: [Outbox, OutboxDrain] })
export class OutboxModule {}
