import type { MessageEvent } from '@nestjs/common';
import type { Response } from 'express';
import { errorBody } from '../../http/error.filter.js';
import { HEARTBEAT } from '../../http/event-stream.js';
import type { TextEvent } from '../text-replies.js';

export async function* toMessages(
  events: AsyncIterable<TextEvent>,
  response: Response,
): AsyncGenerator<MessageEvent, void, void> {
  for await (const event of events) {
    if (event.kind === 'quiet') yield HEARTBEAT;
    else if (event.kind === 'text') yield { data: JSON.stringify({ content: event.text, done: false }) };
    else {
      const error = event.kind === 'ended' ? undefined : errorBody(event.error, response);
      const truncated = (event.kind === 'ended' && event.isTruncated) || undefined;
      const citations = event.kind === 'ended' ? event.citations : undefined;
      return yield { data: JSON.stringify({ content: '', done: true, error, truncated, citations }) };
    }
  }
}
