import type { MessageEvent } from '@nestjs/common';
import type { ShownFrame } from '#runs';
import { asMessage } from '../../http/event-stream.js';

export async function* toMessages(events: AsyncIterable<ShownFrame>): AsyncGenerator<MessageEvent> {
  for await (const frame of events) yield asMessage(frame);
}
