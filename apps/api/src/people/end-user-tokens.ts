import { Injectable } from '@nestjs/common';
import { type Caller, type EndUserKey, EndUsers, isOfTeam, tenantFor, Tokens } from '#auth';
import { invalidField, Refusal } from '#core';
import { Agents, Visitors } from '#sessions';
import type { TokenDto } from '../auth/auth.dto.js';
import type { EndUserTokenRequestDto, ProfileDto } from './end-user.dto.js';

/** Whom these details are about. What is private is the team's word on a user, such as their limit, so no tenant sets it. */
export function endUserKeyFor(asker: Caller, id: string, details: ProfileDto): EndUserKey {
  const tenant = tenantFor(asker, details.tenant);
  if (details.private !== undefined && !isOfTeam(asker))
    throw new Refusal('forbidden', 'wrong_scope', "A tenant's account can't set private.");
  return { id, tenant };
}

/** For an admin's request, and for the team's own code. */
@Injectable()
export class EndUserTokens {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly tokens: Tokens,
    private readonly visitors: Visitors,
    private readonly agents: Agents,
  ) {}

  /** Makes or updates the end user too. */
  async issue(
    asker: Caller,
    id: string,
    { expires_in, agents, visitor_token, tenant, ...profile }: EndUserTokenRequestDto,
  ): Promise<TokenDto> {
    const key = endUserKeyFor(asker, id, { tenant, ...profile });
    const offered = this.agents.list(asker).map(({ name }) => name);
    const unknown = agents?.find((name) => !offered.includes(name));
    if (unknown !== undefined)
      throw invalidField('agents', `agents has the unknown agent ${JSON.stringify(unknown.slice(0, 100))}.`);
    const visitorId = visitor_token && (await this.visitors.identify(visitor_token));
    const caller = await this.endUsers.save(key, profile);
    if (visitorId) await this.visitors.signIn(visitorId, caller.userId);
    return this.tokens.issueForEndUser(
      { ...caller, agents: agents ?? undefined },
      Math.ceil(Date.now() / 1000) + expires_in,
    );
  }
}
