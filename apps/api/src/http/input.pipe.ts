import { type ArgumentMetadata, Injectable, type PipeTransform, type Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, validateSync } from 'class-validator';
import { cleanJson, cleanText, type FieldProblem, invalidField, isObject, messageOf, Refusal } from '#core';
import { noteInput } from './body-slots.js';
import { nestedDtoOf } from './fields.js';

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
    const reader = new DtoReader(type);
    const input = reader.read(metatype as Type<object>, (value ?? {}) as Fields, '');
    if (type === 'body' && isObject(value)) noteInput(value, input);
    if (reader.problems.length) throw refusalOf(reader.problems);
    return input;
  }
}

type Fields = Record<string, unknown>;

/** Reads one request's input. The libraries are given only declared fields, since their cost grows fast with more. */
class DtoReader {
  readonly problems: FieldProblem[] = [];

  constructor(private readonly source: 'body' | 'query') {}

  /** `path` leads to this object, as in `tools.0.`. */
  read(dto: Type<object>, given: Fields, path: string): object {
    const declared = declaredFieldsOf(dto);
    if (this.source === 'body' && !('ignoresUnknownFields' in dto))
      this.problems.push(...unknownAmong(Object.keys(given), declared, path));
    const present = [...declared].filter((name) => Object.hasOwn(given, name));
    const fields = clean(Object.fromEntries(present.map((name) => [name, given[name]])));
    const input = toInstance(dto, fields);

    const errors = validateSync(input, { stopAtFirstError: true, forbidUnknownValues: false });
    for (const { property, constraints = {} } of errors) {
      for (const message of Object.values(constraints))
        this.problems.push({
          field: path + property,
          message: message.startsWith(property) ? path + message : message,
        });
    }
    for (const name of present) {
      const nested = nestedDtoOf(dto, name);
      const isSound = !errors.some(({ property }) => property === name);
      if (nested && isSound) input[name] = this.readNested(nested, fields[name], path + name);
    }
    return input;
  }

  private readNested(dto: Type<object>, value: unknown, field: string): unknown {
    if (this.problems.length >= MOST_PROBLEMS) return value;
    if (Array.isArray(value)) return value.map((item, index) => this.readNested(dto, item, `${field}.${index}`));
    return isObject(value) ? this.read(dto, value, `${field}.`) : value;
  }
}

export function refusalOf(all: FieldProblem[]): Refusal {
  const problems = all.slice(0, MOST_PROBLEMS);
  return new Refusal('invalid', 'invalid_request', `${problems.map(({ message }) => message).join('; ')}.`, problems);
}

export function unknownAmong(names: string[], declared: Set<string>, path: string): FieldProblem[] {
  const unknown = names.filter((name) => !declared.has(name));
  const others = unknown.length - MOST_UNKNOWN_NAMED;
  return unknown.slice(0, MOST_UNKNOWN_NAMED).map((name, index) => {
    const field = path + cleanText(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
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
