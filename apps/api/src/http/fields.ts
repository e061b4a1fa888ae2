// One decorator gives a field its validation and its OpenAPI schema, so that the two can't drift apart.
import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { IsBoolean, IsIn, ValidateBy, ValidateIf } from 'class-validator';
import { z } from 'zod';
import { isObject } from '#core';

interface FieldOptions {
  description?: string;
  example?: unknown;
  default?: unknown;
  optional?: boolean;
  nullable?: boolean;
}

/** A check with its own message, in which `$property` is the field's name. */
export function Satisfies(name: string, test: (value: unknown) => boolean, message: string): PropertyDecorator {
  return ValidateBy({ name, validator: { validate: test, defaultMessage: () => message } });
}

export function Field(
  { optional, default: fallback, ...options }: FieldOptions,
  schema: object,
  ...checks: PropertyDecorator[]
): PropertyDecorator {
  const isChecked = (_: unknown, value: unknown): boolean =>
    !(optional && value === undefined) && !(options.nullable && value === null);
  // In words, since generators of types take a field with a `default` for one that is required.
  const usual = fallback !== undefined && `The default is \`${JSON.stringify(fallback)}\`.`;
  const description = [options.description, usual].filter(Boolean).join(' ') || undefined;
  const property = ApiProperty({ ...schema, ...options, description, required: !optional });
  return applyDecorators(property, ValidateIf(isChecked), ...checks);
}

export function Text({
  min = 1,
  max,
  trim,
  ...options
}: FieldOptions & { min?: number; max: number; trim?: boolean }): PropertyDecorator {
  const fits = (value: unknown): boolean => {
    if (typeof value !== 'string') return false;
    const characters = value.length - (value.match(/[\ud800-\udbff]/g)?.length ?? 0);
    return characters >= min && characters <= max;
  };
  return Field(
    options,
    { type: String, minLength: min, maxLength: max },
    Transform(({ value }: { value: unknown }) => (trim && typeof value === 'string' ? value.trim() : value)),
    Satisfies('text', fits, `$property must be a text of ${min} to ${max} characters`),
  );
}

/** What the agent calls a person. */
export function PersonsName(description: string): PropertyDecorator {
  return Text({ max: 100, trim: true, optional: true, nullable: true, example: 'Ada', description });
}

export function Whole({
  min = 1,
  max = 2 ** 31 - 1,
  ...options
}: FieldOptions & { min?: number; max?: number }): PropertyDecorator {
  const fits = (value: unknown): boolean =>
    typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max;
  return Field(
    options,
    { type: 'integer', minimum: min, maximum: max },
    Satisfies('whole', fits, `$property must be a whole number from ${min} to ${max}`),
  );
}

/** A whole number in a query string. */
export function QueryWhole(options: Parameters<typeof Whole>[0]): PropertyDecorator {
  const parse = Transform(({ value }: { value: unknown }) =>
    typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value,
  );
  return applyDecorators(parse, Whole({ optional: true, ...options }));
}

const ISO_TIME = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

/** A date or a time in a query string, read as UTC unless it has an offset. */
export function QueryTime(description: string): PropertyDecorator {
  const isTime = (value: unknown): value is string => ISO_TIME.safeParse(value).success && /^[1-8]/.test(String(value));
  const inUtc = (time: string): string => new Date(/T[\d:.]+$/.test(time) ? `${time}Z` : time).toISOString();
  return Field(
    { optional: true, description, example: '2026-03-01T00:00:00Z' },
    { type: String },
    Transform(({ value }: { value: unknown }) => (isTime(value) ? inUtc(value) : value)),
    Satisfies('time', isTime, '$property must be an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T12:30:00Z'),
  );
}

/** A JSON object of the caller's own. */
export function FreeObject({ maxBytes, ...options }: FieldOptions & { maxBytes: number }): PropertyDecorator {
  const fits = (value: unknown): boolean => isObject(value) && Buffer.byteLength(JSON.stringify(value)) <= maxBytes;
  return Field(
    options,
    { type: Object },
    Satisfies('object', fits, `$property must be an object of at most ${maxBytes} bytes`),
  );
}

/** Whatever is sent, for a field that is read later. */
export function Anything(description: string): PropertyDecorator {
  return Field(
    { optional: true, nullable: true, example: null, description },
    { type: Object },
    Satisfies('any', () => true, ''),
  );
}

export function Flag(options: FieldOptions): PropertyDecorator {
  return Field(options, { type: Boolean }, IsBoolean());
}

export function Choice(values: readonly string[], options: FieldOptions): PropertyDecorator {
  return Field(options, { type: String, enum: [...values] }, IsIn(values));
}

export function Id(description?: string): PropertyDecorator {
  return ApiProperty({ type: String, format: 'uuid', description, example: '3f0c1c0e-8a55-4c7b-9d0a-6b1f0d5f2a41' });
}

export function NullableText(example: string | null, description?: string): PropertyDecorator {
  return ApiProperty({ type: String, nullable: true, example, description });
}

export function Time(options: Pick<FieldOptions, 'description' | 'nullable'> = {}): PropertyDecorator {
  return ApiProperty({ type: String, format: 'date-time', example: '2026-03-01T12:30:00.000Z', ...options });
}
