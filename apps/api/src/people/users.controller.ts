import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { ACCOUNT_ROLES, type AccountRole, Accounts } from '#auth';
import { Erasure } from '#sessions';
import { Admits, ApiToken } from '../auth/access.js';
import { AccountDto, NewPassword, OwnChangesDto, RegisterDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { Choice } from '../http/fields.js';
import { NoContent } from '../http/no-content.js';
import { sendPage, PageQuery } from '../http/paging.js';

export class NewAccountDto extends RegisterDto {
  @Choice(ACCOUNT_ROLES, { optional: true, default: 'member' }) role?: AccountRole;
}

export class AccountChangesDto extends OwnChangesDto {
  @NewPassword(true) password?: string;
  @Choice(ACCOUNT_ROLES, { optional: true }) role?: AccountRole;
}

@ApiTags('People')
@ApiToken()
@Admits('admin')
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
  create(@Body() account: NewAccountDto): Promise<AccountDto> {
    return this.accounts.register(account);
  }

  @Get()
  @ApiOperation({ summary: 'List accounts', description: 'Newest first.' })
  @ApiOkResponse({ type: [AccountDto] })
  @ApiErrors(422)
  async list(@Query() page: PageQuery, @Res({ passthrough: true }) response: Response): Promise<AccountDto[]> {
    return sendPage(response, await this.accounts.list(page));
  }

  @Patch(':id')
  @ApiOperation({
    summary: 'Change an account',
    description: "A role holds at once. A new password ends the account's tokens.",
  })
  @ApiOkResponse({ type: AccountDto })
  @ApiErrors(404, 409)
  update(@Param('id') id: string, @Body() changes: AccountChangesDto): Promise<AccountDto> {
    return this.accounts.update(id, changes);
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete an account', description: 'With its sessions, runs, memories and keys.' })
  @ApiErrors(404, 409)
  delete(@Param('id') id: string): Promise<void> {
    return this.erasure.eraseAccount(id);
  }
}
