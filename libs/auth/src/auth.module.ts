import { Module } from '@nestjs/common';
import { JwtModule, type JwtModuleOptions } from '@nestjs/jwt';
import { repositoriesOf } from '#database';
import { Accounts } from './accounts.js';
import { ApiKey } from './api-key.entity.js';
import { ApiKeys } from './api-keys.js';
import { Authenticator } from './authenticator.js';
import { EndUsers } from './end-users.js';
import { Profiles } from './profiles.js';
import { SigningKey } from './signing-key.js';
import { ApiKeyStrategy } from './strategies/api-key.strategy.js';
import { JwksStrategy } from './strategies/jwks.strategy.js';
import { JwtStrategy } from './strategies/jwt.strategy.js';
import { TicketStrategy } from './strategies/ticket.strategy.js';
import { Tenants } from './tenants.js';
import { Tokens } from './tokens.js';
import { User } from './user.entity.js';

@Module({ providers: [SigningKey], exports: [SigningKey] })
class SigningKeyModule {}

@Module({
  imports: [
    SigningKeyModule,
    JwtModule.registerAsync({
      imports: [SigningKeyModule],
      inject: [SigningKey],
      useFactory: (key: SigningKey): JwtModuleOptions => ({
        secret: key.value,
        signOptions: { algorithm: 'HS256' },
        verifyOptions: { algorithms: ['HS256'] },
      }),
    }),
  ],
  providers: [
    ...repositoriesOf(ApiKey, User),
    Accounts,
    ApiKeys,
    Authenticator,
    EndUsers,
    Profiles,
    Tenants,
    Tokens,
    ApiKeyStrategy,
    JwksStrategy,
    JwtStrategy,
    TicketStrategy,
  ],
  exports: [Accounts, ApiKeys, Authenticator, EndUsers, Profiles, Tenants, Tokens],
})
export class AuthModule {}
