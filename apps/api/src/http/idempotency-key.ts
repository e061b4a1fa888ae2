import { ApiHeader } from '@nestjs/swagger';
import type { Request } from 'express';
import { invalidField } from '#core';

export const ApiIdempotencyKey = (): MethodDecorator =>
  ApiHeader({ name: 'idempotency-key', required: false, description: 'The same key and body does nothing twice.' });

export function idempotencyKeyOf(request: Request): string | undefined {
  return checkedKey(request.get('Idempotency-Key'));
}

export function checkedKey(key: string | undefined): string | undefined {
  if (key === undefined || /^.{1,255}$/.test(key)) return key;
  throw invalidField('Idempotency-Key', 'Idempotency-Key must be 1 to 255 characters.');
}
