import { Body, Controller, Delete, Get, HttpCode, Patch, Post, Req } from '@nestjs/common';
import { ApiConsumes, ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Request } from 'express';
import { Accounts, asOwner, type Caller, Tokens } from '#auth';
import { Config } from '#config';
import { isLocalRequest } from '#platform';
import { Erasure } from '#sessions';
import { TakesBody } from '../http/bodies.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { LimitedBy } from '../limits/rate-limit.guard.js';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller, Public } from './access.js';
import {
  AccountDto,
  OwnChangesDto,
  PasswordChangeDto,
  RegisterDto,
  RegistrationDto,
  TokenDto,
  TokenForm,
} from './auth.dto.js';

@ApiTags('Auth')
@Controller('auth')
export class AuthController {
  constructor(
    private readonly accounts: Accounts,
    private readonly tokens: Tokens,
    private readonly erasure: Erasure,
    private readonly config: Config,
  ) {}

  @Post('register')
  @Public()
  @LimitedBy('RATE_LIMIT_AUTH')
  @ApiOperation({ summary: 'Make an account' })
  @ApiCreatedResponse({ type: TokenDto })
  @ApiErrors(403, 409, 422, 429)
  async register(@Body() account: RegisterDto, @Req() request: Request): Promise<TokenDto> {
    const { id } = await this.accounts.signUp(account, isLocalRequest(request, this.config));
    return this.tokens.issue(asOwner(id));
  }

  @Get('registration')
  @Public()
  @ApiOperation({ summary: 'Ask whether registration is open' })
  @ApiOkResponse({ type: RegistrationDto })
  registration(@Req() request: Request): RegistrationDto {
    return { open: this.accounts.isRegistrationOpen(isLocalRequest(request, this.config)) };
  }

  @Post('token')
  @HttpCode(200)
  @Public()
  @LimitedBy('RATE_LIMIT_AUTH')
  @ApiOperation({ summary: 'Log in', description: "OAuth2's password form." })
  @TakesBody('form')
  @ApiConsumes('application/x-www-form-urlencoded')
  @ApiOkResponse({ type: TokenDto })
  @ApiErrors(401, 422, 429)
  async logIn(@Body() { username, password }: TokenForm): Promise<TokenDto> {
    return this.tokens.issue(await this.accounts.logIn(username, password));
  }

  @Post('password')
  @NoContent()
  @LimitedBy('RATE_LIMIT_AUTH')
  @ApiToken()
  @ApiOperation({ summary: 'Change your password', description: "The account's tokens end. Its API keys stay." })
  changePassword(@CurrentCaller() { userId }: Caller, @Body() change: PasswordChangeDto): Promise<void> {
    return this.accounts.changePassword(userId, change.old_password, change.new_password);
  }

  @Get('me')
  @Admits(ACCOUNTS, 'end_user')
  @ApiToken()
  @ApiOperation({ summary: 'Get your account' })
  @ApiOkResponse({ type: AccountDto })
  me(@CurrentCaller() { userId }: Caller): Promise<AccountDto> {
    return this.accounts.get(userId);
  }

  @Patch('me')
  @ApiToken()
  @ApiOperation({ summary: 'Change your email or name' })
  @ApiOkResponse({ type: AccountDto })
  @ApiErrors(409, 422)
  update(@CurrentCaller() { userId }: Caller, @Body() changes: OwnChangesDto): Promise<AccountDto> {
    return this.accounts.update(userId, changes);
  }

  @Delete('me')
  @NoContent()
  @ApiToken()
  @ApiOperation({
    summary: 'Delete your account',
    description: 'With its sessions, runs, memories and keys. Its tokens stop working.',
  })
  @ApiErrors(409)
  deleteMe(@CurrentCaller() { userId }: Caller): Promise<void> {
    return this.erasure.eraseAccount(userId);
  }
}
