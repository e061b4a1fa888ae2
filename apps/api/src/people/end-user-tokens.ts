import { Injectable } from '@nestjs/common';
import { EndUsers, Tokens } from '#auth';
import { Config } from '#config';
import { invalidField } from '#core';
import { Visitors } from '#sessions';
import type { TokenDto } from '../auth/auth.dto.js';
import type { EndUserTokenRequestDto } from './end-user.dto.js';

/** For an admin's request, and for the team's own code. */
@Injectable()
export class EndUserTokens {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly tokens: Tokens,
    private readonly visitors: Visitors,
    private readonly config: Config,
  ) {}

  /** Makes or updates the end user too. */
  async issue(
    id: string,
    { expires_in, agents, visitor_token, ...profile }: EndUserTokenRequestDto,
  ): Promise<TokenDto> {
    const unknown = agents?.find((name) => !this.config.agents.has(name));
    if (unknown !== undefined)
      throw invalidField('agents', `agents has the unknown agent ${JSON.stringify(unknown.slice(0, 100))}.`);
    const visitorId = visitor_token && (await this.visitors.identify(visitor_token));
    const caller = await this.endUsers.save(id, profile);
    if (visitorId) await this.visitors.signIn(visitorId, caller.userId);
    return this.tokens.issueForEndUser(
      { ...caller, agents: agents ?? undefined },
      Math.ceil(Date.now() / 1000) + expires_in,
    );
  }
}
