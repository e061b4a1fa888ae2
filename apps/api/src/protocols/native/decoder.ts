import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import { type Caller, isOfTeam } from '#auth';
import { Refusal } from '#core';
import { Files } from '#files';
import type { Submission } from '#runs';
import { SchemaChecker } from '#tools';
import { idempotencyKeyOf } from '../../http/idempotency-key.js';
import { requestIdOf } from '../../http/request-id.js';
import { whileConnected } from '../../http/while-connected.js';
import type { SubmitRunDto } from './run.dto.js';

@Injectable()
export class NativeDecoder {
  constructor(
    private readonly schemas: SchemaChecker,
    private readonly files: Files,
  ) {}

  /** Gives nothing if the client left before its schema had been checked. */
  async read(caller: Caller, body: SubmitRunDto, response: Response): Promise<Submission | undefined> {
    const { message, on_busy, max_iterations, max_tokens, output_schema, replace_from } = body;
    const idempotencyKey = idempotencyKeyOf(response.req);
    if (!isOfTeam(caller) && (max_iterations ?? max_tokens ?? output_schema)) {
      throw new Refusal(
        'forbidden',
        'wrong_scope',
        "An end user can't set max_iterations, max_tokens or output_schema.",
      );
    }
    if (output_schema) {
      await whileConnected(response, (signal) => this.schemas.accept({ userId: caller.userId, signal }, output_schema));
      if (response.closed) return undefined;
    }
    const attachments = body.attachments?.length ? await this.files.attach(caller, body.attachments) : undefined;
    return {
      message,
      onBusy: on_busy,
      idempotencyKey,
      replaceFrom: replace_from ?? undefined,
      options: {
        max_iterations,
        max_tokens,
        output_schema: output_schema ?? undefined,
        attachments,
        context: body.context ?? undefined,
      },
      requestId: requestIdOf(response),
    };
  }
}
