import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Allow, IsEmail } from 'class-validator';
import { type Account, ACCOUNT_ROLES, MAX_PASSWORD_BYTES, MIN_PASSWORD_LENGTH, type Role } from '#auth';
import { Choice, Id, NullableText, PersonsName, Satisfies, Text, Time } from '../http/fields.js';

const EMAIL = 'ada@example.com';
const PASSWORD = 'correct horse battery';

export function Email(optional = false): PropertyDecorator {
  return applyDecorators(
    Text({ max: 254, trim: true, optional, example: EMAIL, description: 'Case and outer spaces are ignored.' }),
    IsEmail({ require_tld: false }, { message: 'email must be an email address' }),
  );
}

export function NewPassword(optional = false): PropertyDecorator {
  const description = `At most ${MAX_PASSWORD_BYTES} bytes of UTF-8.`;
  const fits = (value: unknown): boolean => Buffer.byteLength(String(value)) <= MAX_PASSWORD_BYTES;
  return applyDecorators(
    Text({ min: MIN_PASSWORD_LENGTH, max: MAX_PASSWORD_BYTES, optional, example: PASSWORD, description }),
    Satisfies('bytes', fits, `$property must be at most ${MAX_PASSWORD_BYTES} bytes`),
  );
}

export class RegisterDto {
  @Email() email!: string;
  @NewPassword() password!: string;

  @PersonsName('What the agent calls the user.') username?: string | null;
}

export class RegistrationDto {
  @ApiProperty({ description: 'Whether anybody may make an account.' }) open!: boolean;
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

export class PasswordChangeDto {
  @Text({ max: 1000, example: PASSWORD }) old_password!: string;
  @NewPassword() new_password!: string;
}

export class AccountDto implements Account {
  @Id() id!: string;
  @NullableText(EMAIL, 'Null for an end user.') email!: string | null;
  @NullableText('Ada') username!: string | null;
  @ApiProperty({ enum: [...ACCOUNT_ROLES, 'end_user'] }) role!: Role;
  @ApiProperty({ required: false, example: 'customer-17', description: "Only for an end user: the team's id of them." })
  end_user?: string;
  @ApiProperty({ required: false, example: 'acme' }) tenant?: string;
  @Time() created_at!: Date;
}

export class OwnChangesDto {
  @Email(true) email?: string;
  @PersonsName('What agents call them, and what customers see beside their replies.') username?: string | null;
}
