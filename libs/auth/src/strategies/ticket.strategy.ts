import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import type { Caller } from '../caller.js';
import { Tokens } from '../tokens.js';
import { CredentialStrategy } from './credential.strategy.js';

/** The ticket of the run or file whose id is in the path. */
@Injectable()
export class TicketStrategy extends CredentialStrategy {
  constructor(private readonly tokens: Tokens) {
    super();
  }

  identify({ query: { ticket }, params }: Request): Promise<Caller> | undefined {
    return typeof ticket === 'string' ? this.tokens.readTicket(ticket, String(params.id)) : undefined;
  }
}
