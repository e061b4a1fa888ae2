import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { API_KEY_PREFIX, ApiKeys } from '../api-keys.js';
import type { Caller } from '../caller.js';
import { bearerOf, CredentialStrategy } from './credential.strategy.js';

@Injectable()
export class ApiKeyStrategy extends CredentialStrategy {
  constructor(private readonly keys: ApiKeys) {
    super();
  }

  identify(request: Request): Promise<Caller> | undefined {
    const bearer = bearerOf(request);
    return bearer?.startsWith(API_KEY_PREFIX) ? this.keys.authenticate(bearer) : undefined;
  }
}
