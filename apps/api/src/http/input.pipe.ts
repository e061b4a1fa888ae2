import { type ArgumentMetadata, Injectable, type PipeTransform, type Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, validateSync } from 'class-validator';
import { type FieldProblem, invalidField, messageOf, Refusal } from '#errors';
import { cleanJson, cleanText, isObject } from '#text';
import { noteInput } from './body-turns.js';
import { nestedDtoOf } from './fields.js';

const MOST_PROBLEMS = 20;
const MOST_UNKNOWN_NAMED = 5;
const LONGEST_NAME = 100;

/**
 * Turns a body or a query into its DTO, with clean text. Unknown fields are an error in a body, and are dropped from
 * a query. A DTO says otherwise with a static `ignoresUnknownFields` or `refusesUnknownFields`.
 */
@Injectable()
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, metatype }: ArgumentMetadata): unknown {
    if ((type !== 'body' && type !== 'query') || !metatype) return value;
    if (Array.isArray(value)) throw invalidField('body', 'The body must be a JSON object.');
    const reader = new DtoReader(type);
    const input = reader.read(metatype as Type<object>, (value ?? {}) as Fields, '');
    if (type === 'body' && isObject(value)) noteInput(value, input);
    if (!reader.problems.length) return input;
    const problems = reader.problems.slice(0, MOST_PROBLEMS);
    throw new Refusal('invalid', 'invalid_request', `${problems.map(({ message }) => message).join('; ')}.`, problems);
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
    if (this.refusesUnknownFields(dto)) this.nameUnknownFields(given, declared, path);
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

  private refusesUnknownFields(
    dto: Type<object> & { refusesUnknownFields?: true; ignoresUnknownFields?: true },
  ): boolean {
    return dto.refusesUnknownFields ?? (this.source === 'body' && !dto.ignoresUnknownFields);
  }

  private nameUnknownFields(given: Fields, declared: Set<string>, path: string): void {
    const unknown = Object.keys(given).filter((name) => !declared.has(name));
    const others = unknown.length - MOST_UNKNOWN_NAMED;
    for (const [index, name] of unknown.slice(0, MOST_UNKNOWN_NAMED).entries()) {
      const field = path + cleanText(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
      const rest = index === MOST_UNKNOWN_NAMED - 1 && others > 0 ? `, and there are ${others} more like it` : '';
      this.problems.push({ field, message: `${field} is not a known field${rest}` });
    }
  }
}

function declaredFieldsOf(dto: Type<object>): Set<string> {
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
