import { Body, Controller, Param, Post, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { invalidField } from '#core';
import { Files } from '#files';
import { Handoffs } from '#sessions';
import { Admits, ApiToken, CurrentCaller, STAFF } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../http/idempotency-key.js';
import { NoContent } from '../http/no-content.js';
import { requestIdOf } from '../http/request-id.js';
import { MessageDto, ReplyDto } from './session.dto.js';

@ApiTags('Oversight')
@ApiToken()
@Admits(STAFF)
@ApiErrors(404, 409)
@Controller('sessions/:id')
export class HandoffsController {
  constructor(
    private readonly handoffs: Handoffs,
    private readonly files: Files,
  ) {}

  @Post('handoff')
  @NoContent()
  @ApiOperation({
    summary: 'Take a conversation',
    description: 'Cancels the run under way. No model answers until it is released.',
  })
  take(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.handoffs.take(caller, id);
  }

  @Post('replies')
  @ApiOperation({ summary: 'Reply to a customer', description: "It takes the conversation if that was the agent's." })
  @ApiCreatedResponse({ type: MessageDto })
  @ApiIdempotencyKey()
  async reply(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() { text = '', attachments: ids = [] }: ReplyDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<MessageDto> {
    if (!text && !ids.length) throw invalidField('text', 'A reply needs text or a file.');
    const attachments = ids.length ? await this.files.attach(caller, ids) : undefined;
    return this.handoffs.reply(caller, id, {
      text,
      attachments,
      idempotencyKey: idempotencyKeyOf(response.req),
      requestId: requestIdOf(response),
    });
  }

  @Post('release')
  @NoContent()
  @ApiOperation({
    summary: 'Give a conversation back',
    description: 'Its agent answers the next message. No run starts.',
  })
  release(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.handoffs.release(caller, id);
  }
}
