import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { ACCOUNT_ROLES, type AccountRole, Accounts, type Caller, tenantFor } from '#auth';
import { Erasure } from '#sessions';
import { ADMINS, Admits, ApiToken, CurrentCaller } from '../auth/access.js';
import { AccountDto, NewPassword, OwnChangesDto, RegisterDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { Choice } from '../http/fields.js';
import { NoContent } from '../http/no-content.js';
import { sendPage } from '../http/paging.js';
import { TenantField, TenantPageQuery } from '../tenants/tenant-field.js';

export class NewAccountDto extends RegisterDto {
  @Choice(ACCOUNT_ROLES, { optional: true, description: 'By default `member`, or `staff` in a tenant.' })
  role?: AccountRole;
  @TenantField("Makes it that tenant's, for good.") tenant?: string | null;
}

export class AccountChangesDto extends OwnChangesDto {
  @NewPassword(true) password?: string;
  @Choice(ACCOUNT_ROLES, { optional: true }) role?: AccountRole;
}

@ApiTags('People')
@ApiToken()
@Admits(ADMINS)
@Controller('users')
export class UsersController {
  constructor(
    private readonly accounts: Accounts,
    private readonly erasure: Erasure,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Make an account', description: 'Even while registration is closed.' })
  @ApiCreatedResponse({ type: AccountDto })
  @ApiErrors(409)
  create(@CurrentCaller() caller: Caller, @Body() account: NewAccountDto): Promise<AccountDto> {
    return this.accounts.register({ ...account, tenant: tenantFor(caller, account.tenant) });
  }

  @Get()
  @ApiOperation({ summary: 'List accounts', description: 'Newest first.' })
  @ApiOkResponse({ type: [AccountDto] })
  @ApiErrors(422)
  async list(
    @CurrentCaller() caller: Caller,
    @Query() { tenant, ...page }: TenantPageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<AccountDto[]> {
    return sendPage(response, await this.accounts.list(caller, page, tenant));
  }

  @Patch(':id')
  @ApiOperation({
    summary: 'Change an account',
    description: "A role holds at once. A new password ends the account's tokens.",
  })
  @ApiOkResponse({ type: AccountDto })
  @ApiErrors(404, 409)
  async update(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() changes: AccountChangesDto,
  ): Promise<AccountDto> {
    return this.accounts.update((await this.accounts.getFor(caller, id)).id, changes);
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete an account', description: 'With its sessions, runs, memories and keys.' })
  @ApiErrors(404, 409)
  async delete(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.erasure.eraseAccount((await this.accounts.getFor(caller, id)).id);
  }
}
