import { ApiProperty } from '@nestjs/swagger';
import type { Tenant, TenantSettings } from '#auth';
import { Field, Satisfies, Text, Time, Whole } from '../http/fields.js';
import { LimitQuery } from '../http/paging.js';

const BUDGET = { optional: true, nullable: true, description: 'For each UTC month. Null is no limit.' };
const isAmount = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;

export class TenantSettingsDto implements TenantSettings {
  @Text({ max: 200, trim: true, optional: true, nullable: true, example: 'Acme' }) name?: string | null;
  @Whole({ ...BUDGET, min: 0, max: Number.MAX_SAFE_INTEGER, example: 5_000_000 }) monthly_tokens?: number | null;

  @Field(
    { ...BUDGET, example: null },
    { type: Number, minimum: 0 },
    Satisfies('amount', isAmount, '$property must be a number from 0 up'),
  )
  monthly_usd?: number | null;
}

export class TenantDto implements Tenant {
  @ApiProperty({ example: 'acme', description: "The team's own." }) id!: string;
  @ApiProperty({ type: String, nullable: true, example: 'Acme' }) name!: string | null;
  @ApiProperty({ type: Number, nullable: true, example: 5_000_000 }) monthly_tokens!: number | null;
  @ApiProperty({ type: Number, nullable: true, example: null }) monthly_usd!: number | null;
  @ApiProperty({ example: 120_000, description: 'This UTC month.' }) used_tokens!: number;
  @ApiProperty({ example: 0.4, description: 'Of the replies whose price is known.' }) used_usd!: number;
  @Time() created_at!: Date;
}

export class TenantsQuery extends LimitQuery {
  @Text({ max: 1000, optional: true, description: 'From the `Link` header of the page before.' }) cursor?: string;
}
