import { Module } from '@nestjs/common';
import { JwtModule, type JwtModuleOptions } from '@nestjs/jwt';
import { PassportModule } from '@nestjs/passport';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Accounts } from './accounts.js';
import { ApiKey } from './api-key.entity.js';
import { ApiKeys } from './api-keys.js';
import { JwtStrategy } from './jwt.strategy.js';
import { SigningKey } from './signing-key.js';
import { Tokens } from './tokens.js';
import { User } from './user.entity.js';

@Module({ providers: [SigningKey], exports: [SigningKey] })
class SigningKeyModule {}

@Module({
  imports: [
    TypeOrmModule.forFeature([ApiKey, User]),
    PassportModule,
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
  providers: [Accounts, ApiKeys, Tokens, JwtStrategy],
  exports: [Accounts, ApiKeys, Tokens],
})
export class AuthModule {}
