import { ApiProperty } from '@nestjs/swagger';
import { Allow, IsEmail } from 'class-validator';
import { MAX_PASSWORD_BYTES, MIN_PASSWORD_LENGTH } from '#auth';
import { Choice, Id, Satisfies, Text, Time } from '../http/fields.js';

const EMAIL = 'ada@example.com';
const PASSWORD = 'correct horse battery';

export class RegisterDto {
  @IsEmail({ require_tld: false }, { message: 'email must be an email address' })
  @Text({ max: 254, trim: true, example: EMAIL, description: 'Case and outer spaces are ignored.' })
  email!: string;

  @Satisfies(
    'bytes',
    (value) => Buffer.byteLength(String(value)) <= MAX_PASSWORD_BYTES,
    `password must be at most ${MAX_PASSWORD_BYTES} bytes`,
  )
  @Text({
    min: MIN_PASSWORD_LENGTH,
    max: MAX_PASSWORD_BYTES,
    example: PASSWORD,
    description: `At most ${MAX_PASSWORD_BYTES} bytes of UTF-8.`,
  })
  password!: string;

  @Text({
    max: 100,
    trim: true,
    optional: true,
    nullable: true,
    example: 'Ada',
    description: 'What the agent calls the user.',
  })
  username?: string | null;
}

export class PasswordForm {
  @Text({ max: 1000, example: PASSWORD }) password!: string;
  @Choice(['password'], { optional: true }) grant_type?: string;
  // OAuth2 clients send these, and there is nothing to do with them.
  @Allow() scope?: string;
  @Allow() client_id?: string;
  @Allow() client_secret?: string;
}

export class TokenForm extends PasswordForm {
  @Text({ max: 1000, example: EMAIL, description: 'The email.' }) username!: string;
}

export class TokenDto {
  @ApiProperty({ example: 'eyJhbGciOiJIUzI1NiJ9.e30.c2lnbmF0dXJl' }) access_token!: string;
  @ApiProperty({ enum: ['bearer'] }) token_type!: 'bearer';
  @Time() expires_at!: Date;
}

export class AccountDto {
  @Id() id!: string;
  @ApiProperty({ example: EMAIL }) email!: string;
  @ApiProperty({ type: String, nullable: true, example: 'Ada' }) username!: string | null;
}
