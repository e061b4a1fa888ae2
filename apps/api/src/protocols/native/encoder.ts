import type { MessageEvent } from '@nestjs/common';
import type { ShownFrame } from '#runs';
import { HEARTBEAT } from '../../http/event-stream.js';

export async function* toMessages(events: AsyncIterable<ShownFrame>): AsyncGenerator<MessageEvent> {
  for await (const frame of events)
    yield frame.event === 'heartbeat'
      ? HEARTBEAT
      : { type: frame.event, id: frame.id, data: JSON.stringify(frame.data) };
}
