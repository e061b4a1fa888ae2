import { ApiProperty } from '@nestjs/swagger';
import { type Attributes, isAttribute, MAX_END_USER_ID_LENGTH, type StoredEndUser } from '#auth';
import { FreeObject, NullableText, PersonsName, Satisfies, Text, Time, Whole } from '../http/fields.js';
import { PageQuery } from '../http/paging.js';

const DEFAULT_TOKEN_SECONDS = 3600;
const LONGEST_TOKEN_SECONDS = 366 * 24 * 3600;
const MAX_ATTRIBUTES_BYTES = 8000;

const isFlat = (value: unknown): boolean => Object.values(Object(value) as object).every(isAttribute);

export class EndUserTokenRequestDto {
  @PersonsName('What the agent calls them.') name?: string | null;

  @Satisfies('flat', isFlat, 'attributes may hold only strings, numbers and flags')
  @FreeObject({
    maxBytes: MAX_ATTRIBUTES_BYTES,
    optional: true,
    example: { plan: 'gold' },
    description:
      "Strings, numbers and flags, which the model is told. They replace the stored ones, and hold for this token's runs.",
  })
  attributes?: Attributes;

  @Whole({ max: LONGEST_TOKEN_SECONDS, optional: true, default: DEFAULT_TOKEN_SECONDS, description: 'Seconds.' })
  expires_in: number = DEFAULT_TOKEN_SECONDS;
}

export class EndUsersQuery extends PageQuery {
  @Text({ max: MAX_END_USER_ID_LENGTH, optional: true, description: 'Part of an id or a name, in any case.' })
  q?: string;
}

export class EndUserDto implements StoredEndUser {
  @ApiProperty({ example: 'customer-17', description: "The team's own." }) id!: string;
  @NullableText('Ada') name!: string | null;
  @ApiProperty({ type: Object, example: { plan: 'gold' } }) attributes!: Attributes;
  @Time() created_at!: Date;
}
