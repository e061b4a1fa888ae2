import { ApiProperty } from '@nestjs/swagger';
import { z } from 'zod';
import { MAX_END_USER_ID_LENGTH } from '#auth';
import type { AwaitedSignIn } from '#runs';
import { Field, Flag, Satisfies, Text } from '../http/fields.js';
import { TenantField } from '../tenants/tenant-field.js';

const MAX_TOKEN_LENGTH = 16_000;
const UNSET = { optional: true, nullable: true, example: null };
const fitsInHeader = (token: unknown): boolean => /^[!-~]+$/.test(String(token));
const isTime = (time: unknown): boolean => z.iso.datetime({ offset: true }).safeParse(time).success;

export class ConnectionDto {
  @ApiProperty({ example: 'github' }) name!: string;
  @ApiProperty({ example: true }) connected!: boolean;
}

export class HolderDto {
  @Text({ ...UNSET, max: MAX_END_USER_ID_LENGTH, description: 'Only for admins. By default it is your own.' })
  end_user?: string | null;
  @TenantField("Only for admins. The end user's tenant, or the one whose credential it is.") tenant?: string | null;
}

export class CredentialDto extends HolderDto {
  @Satisfies('token', fitsInHeader, 'access_token must be printable ASCII, with no spaces and no "Bearer"')
  @Text({ max: MAX_TOKEN_LENGTH, trim: true, example: 'gho_0123456789' })
  access_token!: string;

  @Text({ ...UNSET, max: MAX_TOKEN_LENGTH, trim: true }) refresh_token?: string | null;

  @Field(
    UNSET,
    { type: String, format: 'date-time' },
    Satisfies('time', isTime, 'expires_at must be an ISO 8601 time with its offset'),
  )
  expires_at?: string | null;
}

export class StartDto {
  @Flag({
    optional: true,
    default: false,
    description: "It ends on this server's page, even if there is a `returnUrl`.",
  })
  popup?: boolean;
}

export class LinkDto {
  @ApiProperty({ example: 'https://github.com/login/oauth/authorize?state=…', description: 'It lasts a day.' })
  url!: string;
}

export class SignInDto extends LinkDto implements AwaitedSignIn {
  @ApiProperty({ example: 'github' }) connection!: string;
}

export class ConfirmationDto {
  @Text({ max: 200, example: 'github.0123456789' }) confirmation!: string;
}
