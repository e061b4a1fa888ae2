import { invalidField } from '#core';
import type { SentResult } from '#runs';
import { Field, Satisfies, Text } from '../http/fields.js';

/** By now such a number has been rounded, so it can only be refused. */
export function holdsUnsafeWhole(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER && !String(value).includes('e');
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsUnsafeWhole);
}

/** One of the two. */
export class ResultDto {
  @Field(
    { optional: true, nullable: true, description: 'Any JSON.', example: { day: '2026-03-06' } },
    { allOf: [{}] },
    Satisfies(
      'exact',
      (value) => !holdsUnsafeWhole(value),
      'result has a whole number above 2^53. Send it as a string',
    ),
  )
  result?: unknown;

  @Text({ max: 10_000, optional: true, nullable: true, example: null, description: 'The model is told of it.' })
  error?: string | null;
}

export class CallbackQuery {
  @Text({ max: 200 }) key!: string;
}

/** Typed languages send the field that they don't use as null. */
export function sentIn({ result, error }: ResultDto): SentResult {
  if (typeof error === 'string' && (result ?? null) === null) return { error };
  if (result !== undefined && typeof error !== 'string') return { result };
  throw invalidField('result', 'The body has result or error, and not both.');
}
