import { Injectable } from '@nestjs/common';
import { EndUsers, Tokens } from '#auth';
import { Config } from '#config';
import { invalidField } from '#core';
import type { TokenDto } from '../auth/auth.dto.js';
import type { EndUserTokenRequestDto } from './end-user.dto.js';

/** For an admin's request, and for the team's own code. */
@Injectable()
export class EndUserTokens {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly tokens: Tokens,
    private readonly config: Config,
  ) {}

  /** Makes or updates the end user too. */
  async issue(id: string, { expires_in, agents, ...profile }: EndUserTokenRequestDto): Promise<TokenDto> {
    const unknown = agents?.find((name) => !this.config.agents.has(name));
    if (unknown !== undefined)
      throw invalidField('agents', `agents has the unknown agent ${JSON.stringify(unknown.slice(0, 100))}.`);
    const caller = await this.endUsers.save(id, profile);
    return this.tokens.issueForEndUser(
      { ...caller, agents: agents ?? undefined },
      Math.ceil(Date.now() / 1000) + expires_in,
    );
  }
}
