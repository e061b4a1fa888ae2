// A run's reply, spelled as OpenAI's Chat Completions would.
import type { MessageEvent } from '@nestjs/common';
import type { Response } from 'express';
import type { RunState, WholeReply } from '#runs';
import { errorBody } from '../../http/error.filter.js';
import { HEARTBEAT } from '../../http/event-stream.js';
import type { TextEvent } from '../text-replies.js';
import type { CompletionDto } from './openai.dto.js';

export const toSeconds = (time: Date): number => Math.floor(time.getTime() / 1000);

function envelope(
  { id, created_at }: RunState,
  model: string,
  object: string,
  choice: object,
  ended?: WholeReply,
): CompletionDto {
  const usage = ended?.usage;
  const finishReason = ended?.isTruncated ? 'length' : 'stop';
  return {
    id: `chatcmpl-${id}`,
    object,
    created: toSeconds(created_at),
    model,
    choices: [{ index: 0, logprobs: null, finish_reason: ended ? finishReason : null, ...choice }],
    usage: usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      completion_tokens_details: { reasoning_tokens: usage.reasoning },
    },
  };
}

export function toCompletion(run: RunState, model: string, ended: WholeReply): CompletionDto {
  return envelope(
    run,
    model,
    'chat.completion',
    { message: { role: 'assistant', content: ended.reply, refusal: null, citations: ended.citations } },
    ended,
  );
}

/** Usage comes with the finish reason, since some clients fail on a chunk that has no choices. */
export async function* toChunks(
  run: RunState,
  model: string,
  events: AsyncIterable<TextEvent>,
  response: Response,
): AsyncGenerator<MessageEvent, void, void> {
  const chunk = (delta: object, ended?: WholeReply): MessageEvent => ({
    data: JSON.stringify(envelope(run, model, 'chat.completion.chunk', { delta }, ended)),
  });
  yield chunk({ role: 'assistant', content: '' });
  for await (const event of events) {
    if (event.kind === 'quiet') yield HEARTBEAT;
    else if (event.kind === 'text') yield chunk({ content: event.text });
    else if (event.kind === 'ended') yield* [chunk({ citations: event.citations }, event), { data: '[DONE]' }];
    else return yield { data: JSON.stringify({ error: errorBody(event.error, response) }) };
  }
}
