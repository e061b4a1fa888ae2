import { type ArgumentMetadata, Injectable, type PipeTransform, type Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, validateSync } from 'class-validator';
import { cleanJson, cleanText, type FieldProblem, invalidField, isObject, messageOf, Refusal } from '#core';
import { noteInput } from './body-slots.js';

const MOST_PROBLEMS = 20;
const MOST_UNKNOWN_NAMED = 5;
const LONGEST_NAME = 100;

/**
 * Turns a body or a query into its DTO, with clean text. A body's unknown fields are an error,
 * unless its DTO has a static `ignoresUnknownFields`. `QueryGuard` does the same for a query.
 */
@Injectable()
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, metatype }: ArgumentMetadata): unknown {
    if ((type !== 'body' && type !== 'query') || !metatype) return value;
    if (Array.isArray(value)) throw invalidField('body', 'The body must be a JSON object.');
    const dto = metatype as Type<object>;
    const given = (value ?? {}) as Fields;
    const declared = declaredFieldsOf(dto);
    // The libraries are given only declared fields, since their cost grows fast with more.
    const present = [...declared].filter((name) => Object.hasOwn(given, name));
    const input = toInstance(dto, clean(Object.fromEntries(present.map((name) => [name, given[name]]))));
    if (type === 'body' && isObject(value)) noteInput(value, input);

    const isStrict = type === 'body' && !('ignoresUnknownFields' in dto);
    const problems = [...(isStrict ? unknownAmong(Object.keys(given), declared) : []), ...problemsOf(input)];
    if (problems.length) throw refusalOf(problems);
    return input;
  }
}

/** For a body that came by no request. */
export function readBody<Dto extends object>(dto: Type<Dto>, body: object): Dto {
  return new InputPipe().transform(body, { type: 'body', metatype: dto }) as Dto;
}

type Fields = Record<string, unknown>;

function problemsOf(input: object): FieldProblem[] {
  return validateSync(input, { stopAtFirstError: true, forbidUnknownValues: false }).flatMap(
    ({ property: field, constraints = {} }) => Object.values(constraints).map((message) => ({ field, message })),
  );
}

export function refusalOf(all: FieldProblem[]): Refusal {
  const problems = all.slice(0, MOST_PROBLEMS);
  return new Refusal('invalid', 'invalid_request', `${problems.map(({ message }) => message).join('; ')}.`, problems);
}

export function unknownAmong(names: string[], declared: Set<string>): FieldProblem[] {
  const unknown = names.filter((name) => !declared.has(name));
  const others = unknown.length - MOST_UNKNOWN_NAMED;
  return unknown.slice(0, MOST_UNKNOWN_NAMED).map((name, index) => {
    const field = cleanText(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
    const rest = index === MOST_UNKNOWN_NAMED - 1 && others > 0 ? `, and there are ${others} more like it` : '';
    return { field, message: `${field} is not a known field${rest}` };
  });
}

export function declaredFieldsOf(dto: Type<object>): Set<string> {
  const rules = getMetadataStorage().getTargetValidationMetadatas(dto, '', false, false);
  return new Set(rules.map(({ propertyName }) => propertyName));
}

// class-transformer would take a nested "constructor" key for a class, so nested values go round it.
function toInstance(dto: Type<object>, fields: Fields): Fields {
  const part = (isNested: boolean): Fields =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => (typeof value === 'object') === isNested));
  return Object.assign(plainToInstance(dto, part(false)), part(true));
}

function clean(value: Fields): Fields {
  try {
    return cleanJson(value);
  } catch (error) {
    throw new Refusal('unreadable', 'unreadable_body', messageOf(error));
  }
}
