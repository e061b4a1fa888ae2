import { Controller, Headers, type MessageEvent, Param, Res, Sse } from '@nestjs/common';
import { ApiHeader, ApiNoContentResponse, ApiOperation, ApiQuery, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { EMPTY, type Observable } from 'rxjs';
import type { Caller } from '#auth';
import { Refusal } from '#core';
import { DONE_ID, parseFrameId, RunReader, RunViews, START } from '#runs';
import { Admits, EVERY_CALLER, ApiToken, CurrentCaller } from '../../auth/access.js';
import { ApiErrors } from '../../http/error.dto.js';
import { ApiEventStream, PACED, paced } from '../../http/event-stream.js';
import { toMessages } from './encoder.js';

const EXAMPLE = `event: content_delta
id: 3-1
data: {"iteration":1,"delta":"17 * 23 is 391."}

event: done
id: done
data: {"status":"completed"}
`;

@ApiTags('Runs')
@ApiToken()
@Controller('runs')
export class StreamController {
  constructor(
    private readonly reader: RunReader,
    private readonly views: RunViews,
  ) {}

  // The statuses below are real only while the app has no global interceptor, which would make each of them a 200.
  @Sse(':id/stream', PACED)
  @Admits(EVERY_CALLER, 'ticket')
  @ApiOperation({
    summary: 'Stream a run',
    description: 'Every step and delta from the start, then live, then `done`.',
  })
  @ApiHeader({ name: 'last-event-id', required: false, description: 'Gives exactly what follows that frame.' })
  @ApiQuery({ name: 'ticket', required: false, description: 'From `stream_url`, in place of a token.' })
  @ApiEventStream(EXAMPLE)
  @ApiNoContentResponse({ description: 'Nothing follows the `done` frame.' })
  @ApiErrors(400, 404)
  async stream(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Headers('last-event-id') lastEventId: string | undefined,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const run = await this.reader.find(caller, id);
    if (lastEventId === DONE_ID && run.completed_at) {
      response.status(204);
      return EMPTY;
    }
    const from = lastEventId ? parseFrameId(lastEventId) : START;
    if (!from || from.seq > run.step_count)
      throw new Refusal('unreadable', 'bad_last_event_id', 'Last-Event-ID is not the id of a frame of this run.');
    return paced(response, (signal) => toMessages(this.views.frames(caller, run, from, signal)));
  }
}
