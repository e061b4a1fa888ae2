import { type ArgumentMetadata, Injectable, type PipeTransform, type Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { validateSync, type ValidationError } from 'class-validator';
import { type FieldProblem, invalidField, messageOf, Refusal } from '#errors';
import { cleanJson } from '#text';

/** Turns a body or a query into its DTO, with clean text. Only a body's unknown fields are an error. */
@Injectable()
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, metatype }: ArgumentMetadata): unknown {
    if ((type !== 'body' && type !== 'query') || !metatype) return value;
    if (Array.isArray(value)) throw invalidField('body', 'The body must be a JSON object.');
    const input = toInstance(metatype as Type<object>, clean(value ?? {}));
    const errors = validateSync(input, {
      whitelist: true,
      forbidNonWhitelisted: type === 'body' && !('ignoresUnknownFields' in metatype),
      stopAtFirstError: true,
    });
    const problems = errors.flatMap((error) => problemsOf(error, ''));
    if (!problems.length) return input;
    throw new Refusal('invalid', 'invalid_request', `${problems.map(({ message }) => message).join('; ')}.`, problems);
  }
}

// class-transformer would take a nested "constructor" key for a class, so nested values go round it.
function toInstance(dto: Type<object>, fields: object): object {
  const entries = Object.entries(fields).filter(([name]) => name !== '__proto__' && name !== 'constructor');
  const part = (isNested: boolean): object =>
    Object.fromEntries(entries.filter(([, value]) => (typeof value === 'object') === isNested));
  return Object.assign(plainToInstance(dto, part(false)), part(true));
}

function clean(value: object): object {
  try {
    return cleanJson(value);
  } catch (error) {
    throw new Refusal('unreadable', 'unreadable_body', messageOf(error));
  }
}

function problemsOf({ property, constraints = {}, children = [] }: ValidationError, parent: string): FieldProblem[] {
  const field = parent + property;
  const messages = constraints.whitelistValidation ? [`${field} is not a known field`] : Object.values(constraints);
  return [
    ...messages.map((message) => ({ field, message })),
    ...children.flatMap((child) => problemsOf(child, `${field}.`)),
  ];
}
