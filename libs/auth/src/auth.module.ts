import { Module } from '@nestjs/common';
import { JwtModule, type JwtModuleOptions } from '@nestjs/jwt';
import { PassportModule } from '@nestjs/passport';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Accounts } from './accounts.js';
import { JwtStrategy } from './jwt.strategy.js';
import { SigningKey } from './signing-key.js';
import { Tokens } from './tokens.js';
import { User } from './user.entity.js';

@Module({ providers: [SigningKey], exports: [SigningKey] })
class SigningKeyModule {}

@Module({
  imports: [
    TypeOrmModule.forFeature([User]),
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
  providers: [Accounts, Tokens, JwtStrategy],
  exports: [Accounts, Tokens],
})
export class AuthModule {}
