import { Body, Controller, Delete, Get, HttpCode, Param, Post, Put, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProduces, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, Credentials, EndUsers, Providers, roleOf, SignIns, type Slot, tenantFor } from '#auth';
import { Config } from '#config';
import { invalidField, Refusal } from '#core';
import { SignInWaits } from '#runs';
import { Sessions } from '#sessions';
import { ConnectedCalls } from '#tools';
import { ACCOUNTS, ADMINS, Admits, ApiToken, CurrentCaller, Public } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { Foreign } from '../http/query.guard.js';
import { LimitedByAddress } from '../limits/rate-limit.guard.js';
import {
  ConfirmationDto,
  ConnectionDto,
  CredentialDto,
  HolderDto,
  LinkDto,
  SignInDto,
  StartDto,
} from './connection.dto.js';
import { sendReturn } from './return-page.js';

@ApiTags('Connections')
@Admits(ACCOUNTS, 'end_user')
@Controller()
export class ConnectionsController {
  constructor(
    private readonly signIns: SignIns,
    private readonly providers: Providers,
    private readonly credentials: Credentials,
    private readonly calls: ConnectedCalls,
    private readonly waits: SignInWaits,
    private readonly endUsers: EndUsers,
    private readonly sessions: Sessions,
    private readonly config: Config,
  ) {}

  @Get('connections')
  @ApiToken()
  @ApiOperation({
    summary: 'List connections',
    description: "With whether you, or your tenant, have each's credential.",
  })
  @ApiOkResponse({ type: [ConnectionDto] })
  list(@CurrentCaller() caller: Caller): Promise<ConnectionDto[]> {
    const names = Object.keys(this.config.file.connections);
    return Promise.all(names.map(async (name) => ({ name, connected: await this.calls.isConnected(name, caller) })));
  }

  @Get('sessions/:id/sign-ins')
  @ApiToken()
  @ApiOperation({
    summary: 'List the sign-ins that a conversation waits for',
    description: "With its child runs' and background calls'.",
  })
  @ApiOkResponse({ type: [SignInDto] })
  @ApiErrors(404)
  async listAwaited(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<SignInDto[]> {
    return this.waits.inConversation(caller.userId, (await this.sessions.get(caller, id)).id);
  }

  @Post('connections/:name/start')
  @HttpCode(200)
  @ApiToken()
  @ApiOperation({ summary: 'Start a sign-in' })
  @ApiOkResponse({ type: LinkDto })
  @ApiErrors(404, 409, 503)
  async start(
    @CurrentCaller() { userId }: Caller,
    @Param('name') name: string,
    @Body() { popup }: StartDto,
  ): Promise<LinkDto> {
    return { url: await this.signIns.start(name, userId, popup) };
  }

  @Get('connections/callback')
  @Public()
  @Foreign()
  @LimitedByAddress()
  @ApiOperation({
    summary: 'Where a provider sends its user back',
    description: 'It gives a confirmation, and connects nothing.',
  })
  @ApiProduces('text/html')
  @ApiOkResponse({ description: 'A page for the user.', schema: { type: 'string' } })
  async callback(@Res() response: Response): Promise<void> {
    const { searchParams } = new URL(response.req.url, 'http://localhost');
    sendReturn(response, await this.signIns.takeReturn(searchParams), this.config.env);
  }

  @Post('connections/:name/confirm')
  @NoContent()
  @ApiToken()
  @ApiOperation({ summary: 'Finish a sign-in', description: 'With the token of the user who started it.' })
  @ApiErrors(404, 422)
  async confirm(
    @CurrentCaller() { userId }: Caller,
    @Param('name') name: string,
    @Body() { confirmation }: ConfirmationDto,
  ): Promise<void> {
    await this.signIns.confirm(name, userId, confirmation);
    await this.waits.wake();
  }

  @Put('connections/:name')
  @Admits(ADMINS)
  @NoContent()
  @ApiToken()
  @ApiOperation({ summary: 'Store a credential that you have already' })
  @ApiErrors(404, 422)
  async put(@CurrentCaller() caller: Caller, @Param('name') name: string, @Body() given: CredentialDto): Promise<void> {
    const { access_token: accessToken, refresh_token, expires_at } = given;
    const tokens = {
      accessToken,
      refreshToken: refresh_token ?? undefined,
      expiresAt: expires_at ? Date.parse(expires_at) : undefined,
    };
    await this.credentials.save(await this.slotOf(caller, name, given, true), tokens);
    await this.waits.wake();
  }

  @Delete('connections/:name')
  @NoContent()
  @ApiToken()
  @ApiOperation({ summary: 'Remove a credential', description: 'Its provider is not told.' })
  @ApiErrors(404, 422)
  async remove(
    @CurrentCaller() caller: Caller,
    @Param('name') name: string,
    @Query() holder: HolderDto,
  ): Promise<void> {
    await this.credentials.delete(await this.slotOf(caller, name, holder, false));
  }

  private async slotOf(
    caller: Caller,
    connection: string,
    { end_user: id, ...named }: HolderDto,
    makesEndUser: boolean,
  ): Promise<Slot> {
    const { per } = this.providers.declared(connection);
    const tenant = tenantFor(caller, named.tenant);
    const isOwn = !id && tenant === caller.tenant;
    if (isOwn && !(per === 'tenant' && caller.kind === 'admin')) return this.signIns.ownSlot(connection, caller.userId);
    if (roleOf(caller) !== 'admin')
      throw new Refusal('forbidden', 'wrong_scope', "Only an admin may name another's credential.");
    if (per === 'tenant') {
      if (id || !tenant)
        throw invalidField('tenant', `${connection} is for each tenant, so it takes a tenant and no end_user.`);
      return { connection, tenant };
    }
    if (!id) throw invalidField('end_user', `${connection} is for each user, so it needs an end_user in that tenant.`);
    const { userId } = await (makesEndUser
      ? this.endUsers.save({ id, tenant }, {})
      : this.endUsers.find({ id, tenant }));
    return this.signIns.ownSlot(connection, userId);
  }
}
