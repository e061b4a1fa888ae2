import { Controller, Param, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { EndUsers, Tokens } from '#auth';
import { Config } from '#config';
import { notFound } from '#core';
import { Public } from '../auth/access.js';
import { TokenDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { LimitedBy } from '../limits/rate-limit.guard.js';
import { LONGEST_TOKEN_SECONDS } from '../people/end-user.dto.js';

@ApiTags('Agents')
@Controller('agents/:name/visitors')
export class VisitorsController {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly tokens: Tokens,
    private readonly config: Config,
  ) {}

  @Post()
  @Public()
  @LimitedBy('RATE_LIMIT_AUTH')
  @ApiOperation({
    summary: 'Become a visitor',
    description: 'A token for a new end user, who can reach only this agent.',
  })
  @ApiCreatedResponse({ type: TokenDto })
  @ApiErrors(404, 429)
  async add(@Param('name') name: string): Promise<TokenDto> {
    if (!this.config.agents.get(name)?.visitors) throw notFound('agent that takes visitors');
    // It is all that they have, so it lasts as long as they keep coming.
    const expiresAt = Math.ceil(Date.now() / 1000) + LONGEST_TOKEN_SECONDS;
    return this.tokens.issueForEndUser({ ...(await this.endUsers.addVisitor()), agents: [name] }, expiresAt);
  }
}
