import { ApiProperty } from '@nestjs/swagger';
import { type Attributes, isAttribute, MAX_END_USER_ID_LENGTH, MAX_PROFILE_BYTES, type StoredEndUser } from '#auth';
import { Field, FreeObject, NullableText, PersonsName, Satisfies, Text, Time, Whole } from '../http/fields.js';
import { TenantField, TenantPageQuery } from '../tenants/tenant-field.js';

const DEFAULT_TOKEN_SECONDS = 3600;
export const LONGEST_TOKEN_SECONDS = 366 * 24 * 3600;
const MOST_AGENTS = 50;

const isFlat = (value: unknown): boolean => Object.values(Object(value) as object).every(isAttribute);

const isSmall = (value: unknown): boolean => Buffer.byteLength(JSON.stringify(value)) <= MAX_PROFILE_BYTES;
const isNames = (value: unknown): boolean =>
  Array.isArray(value) && value.length <= MOST_AGENTS && value.every((name) => typeof name === 'string');

export class ProfileDto {
  @TenantField('Their company. One id in two tenants is two people.') tenant?: string | null;
  @PersonsName('What the agent calls them.') name?: string | null;

  @Satisfies('flat', isFlat, 'attributes may hold only strings, numbers and flags')
  @FreeObject({
    maxBytes: MAX_PROFILE_BYTES,
    optional: true,
    example: { plan: 'gold' },
    description:
      "Strings, numbers and flags, which the model is told. They replace the stored ones, and hold for this token's runs.",
  })
  attributes?: Attributes;

  @Field(
    {
      optional: true,
      example: { refund_limit: 100 },
      description:
        "Any JSON, for the team's functions and tools. No model, end user or webhook sees it. It is kept as attributes are.",
    },
    { type: Object },
    Satisfies('small', isSmall, `private must be at most ${MAX_PROFILE_BYTES} bytes`),
  )
  private?: unknown;
}

export class EndUserTokenRequestDto extends ProfileDto {
  @Field(
    {
      optional: true,
      nullable: true,
      example: null,
      description: 'The only agents that the token can see or talk to.',
    },
    { type: [String], maxItems: MOST_AGENTS },
    Satisfies('names', isNames, `agents must be a list of at most ${MOST_AGENTS} names`),
  )
  agents?: string[] | null;

  @Text({
    max: 4000,
    optional: true,
    nullable: true,
    example: null,
    description: "A visitor's token. Their sessions, files and memories become this end user's.",
  })
  visitor_token?: string | null;

  @Whole({ max: LONGEST_TOKEN_SECONDS, optional: true, default: DEFAULT_TOKEN_SECONDS, description: 'Seconds.' })
  expires_in: number = DEFAULT_TOKEN_SECONDS;
}

export class EndUsersQuery extends TenantPageQuery {
  @Text({ max: MAX_END_USER_ID_LENGTH, optional: true, description: 'Part of an id or a name, in any case.' })
  q?: string;
}

export class EndUserDto implements StoredEndUser {
  @ApiProperty({ example: 'customer-17', description: "The team's own." }) id!: string;
  @NullableText('Ada') name!: string | null;
  @ApiProperty({ type: Object, example: { plan: 'gold' } }) attributes!: Attributes;
  @ApiProperty({ required: false, example: 'acme' }) tenant?: string;
  @Time() created_at!: Date;
}
