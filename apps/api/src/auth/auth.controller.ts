import { Body, Controller, Get, HttpCode, Post } from '@nestjs/common';
import { ApiConsumes, ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Accounts, type Caller, Tokens } from '#auth';
import { ApiErrors } from '../http/error.dto.js';
import { ApiToken, CurrentCaller, Public } from './access.js';
import { AccountDto, RegisterDto, TokenDto, TokenForm } from './auth.dto.js';

@ApiTags('Auth')
@Controller('auth')
export class AuthController {
  constructor(
    private readonly accounts: Accounts,
    private readonly tokens: Tokens,
  ) {}

  @Post('register')
  @Public()
  @ApiOperation({ summary: 'Make an account' })
  @ApiCreatedResponse({ type: TokenDto })
  @ApiErrors(403, 409, 422)
  async register(@Body() { email, password, username }: RegisterDto): Promise<TokenDto> {
    const { id } = await this.accounts.signUp(email, password, username);
    return this.tokens.issue({ userId: id });
  }

  @Post('token')
  @HttpCode(200)
  @Public()
  @ApiOperation({ summary: 'Log in', description: "OAuth2's password form." })
  @ApiConsumes('application/x-www-form-urlencoded')
  @ApiOkResponse({ type: TokenDto })
  @ApiErrors(401, 422)
  async logIn(@Body() { username, password }: TokenForm): Promise<TokenDto> {
    const { id } = await this.accounts.logIn(username, password);
    return this.tokens.issue({ userId: id });
  }

  @Get('me')
  @ApiToken()
  @ApiOperation({ summary: 'Get your account' })
  @ApiOkResponse({ type: AccountDto })
  me(@CurrentCaller() { userId }: Caller): Promise<AccountDto> {
    return this.accounts.get(userId);
  }
}
