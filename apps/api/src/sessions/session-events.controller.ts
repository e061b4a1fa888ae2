import { Controller, Headers, type MessageEvent, Param, Res, Sse } from '@nestjs/common';
import { ApiHeader, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Observable } from 'rxjs';
import type { Caller } from '#auth';
import { Refusal } from '#core';
import { type SessionEvent, SessionEvents, Sessions } from '#sessions';
import { Admits, ApiToken, CurrentCaller, EVERY_CALLER } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { ApiEventStream, asMessage, PACED, paced } from '../http/event-stream.js';

const EXAMPLE = `event: run
id: 3
data: {"run_id":"3f0c1c0e-8a55-4c7b-9d0a-6b1f0d5f2a41","trigger":"result","status":"running"}
`;

@ApiTags('Sessions')
@ApiToken()
@Controller('sessions')
export class SessionEventsController {
  constructor(
    private readonly sessions: Sessions,
    private readonly events: SessionEvents,
  ) {}

  @Sse(':id/events', PACED)
  @Admits(EVERY_CALLER)
  @ApiOperation({
    summary: 'Follow a session',
    description:
      "`run` for each run that is under way, and then whenever one begins, parks or ends. `message` for each of their messages and for staff's. `mode` when that is or becomes another than `agent`, and when it goes back.",
  })
  @ApiHeader({
    name: 'last-event-id',
    required: false,
    description: 'Also gives the runs that ended since that event.',
  })
  @ApiEventStream(EXAMPLE)
  @ApiErrors(400, 404)
  async follow(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Headers('last-event-id') lastEventId: string | undefined,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const session = await this.sessions.get(caller, id, 'oversee');
    if (lastEventId && !(/^\d+$/.test(lastEventId) && Number(lastEventId) <= session.last_turn))
      throw new Refusal('unreadable', 'bad_last_event_id', 'Last-Event-ID is not the id of an event of this session.');
    const settledTurn = lastEventId ? Number(lastEventId) : await this.events.settledTurn(session.id);
    const knownMode = lastEventId && session.handed_off_at ? undefined : 'agent';
    return paced(response, (signal) =>
      toMessages(this.events.follow(caller, session, { settledTurn, knownMode }, signal), caller),
    );
  }
}

/** This stream has no end of its own, so it ends with its token. */
async function* toMessages(
  events: AsyncIterable<SessionEvent>,
  { expiresAt = Infinity }: Caller,
): AsyncGenerator<MessageEvent> {
  for await (const event of events) {
    if (Date.now() > expiresAt * 1000) return;
    yield asMessage(event);
  }
}
