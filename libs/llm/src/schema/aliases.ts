// Anthropic refuses a property such as `page[size]`, and Gemini a tool such as `2fa`. Every model is given a legal
// alias, and nothing outside this library sees one.
import { legalToolName } from '../history.js';
import { isObject, isObjectJson, itemsOf } from '../loose-json.js';
import type { JsonSchema, ModelRequest, ToolCall, ToolSpec } from '../model.types.js';
import { mapSchemas } from './schema-walk.js';

const LEGAL_PROPERTY = /^[\w.-]{1,64}$/;
/** Leaves room for a number that tells two aliases apart. */
const STEM_LENGTH = 58;
/** Every string of a JSON text, and the colon that makes it a key. */
const JSON_STRING = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

type Names = Map<string, string>;

/** How to rename one tool's calls, in one direction. */
interface Renaming {
  name: string;
  keys: Names;
}

/** The aliases for one list of tools. */
export class Aliases {
  private static readonly made = new WeakMap<ToolSpec[], Aliases>();
  private readonly offered: ToolSpec[];
  private readonly outward = new Map<string, Renaming>();
  private readonly inward = new Map<string, Renaming>();

  private constructor(tools: ToolSpec[]) {
    const toolNames = aliasesAmong(new Set(tools.map(({ name }) => name)), legalToolName);
    this.offered = tools.map((tool) => {
      const name = toolNames.get(tool.name) ?? tool.name;
      const keys = aliasesAmong(propertyNamesIn(tool.parameters), legalPropertyName);
      if (name === tool.name && !keys.size) return tool;
      this.outward.set(tool.name, { name, keys });
      this.inward.set(name, { name: tool.name, keys: new Map([...keys].map(([real, alias]) => [alias, real])) });
      return { ...tool, name, parameters: mapSchemas(tool.parameters, (schema) => withAliases(schema, keys)) };
    });
  }

  static of(tools: ToolSpec[]): Aliases {
    const aliases = this.made.get(tools) ?? new Aliases(tools);
    this.made.set(tools, aliases);
    return aliases;
  }

  /** The request as the model is to see it. */
  applyTo(request: ModelRequest): ModelRequest {
    if (!this.outward.size) return request;
    const messages = request.messages.map((message) =>
      message.role === 'assistant'
        ? { ...message, calls: message.calls.map((call) => rename(call, this.outward.get(call.name))) }
        : message,
    );
    return { ...request, messages, tools: this.offered };
  }

  realName(name: string): string {
    return this.inward.get(name)?.name ?? name;
  }

  realCall(call: ToolCall): ToolCall {
    return rename(call, this.inward.get(call.name));
  }
}

function legalPropertyName(name: string): string {
  return LEGAL_PROPERTY.test(name) ? name : name.replace(/[^\w.-]/gu, '_').slice(0, STEM_LENGTH) || '_';
}

/** An alias for each name that needs one. None is the name or the alias of another. */
function aliasesAmong(names: Set<string>, legalOf: (name: string) => string): Names {
  const aliases: Names = new Map();
  const taken = new Set(names);
  for (const name of names) {
    const legal = legalOf(name);
    if (legal === name) continue;
    let alias = legal;
    for (let number = aliases.size + 1; taken.has(alias); number++) alias = `${legal.slice(0, STEM_LENGTH)}_${number}`;
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

function propertyNamesIn(parameters: JsonSchema): Set<string> {
  const names = new Set<string>();
  mapSchemas(parameters, (schema) => {
    for (const name of isObject(schema.properties) ? Object.keys(schema.properties) : []) names.add(name);
    return schema;
  });
  return names;
}

/** Descriptions and errors go on using the real name. It is put in the description, since some providers drop a title. */
function withRealName(property: JsonSchema, name: string): JsonSchema {
  return { ...property, description: [name, property.description].filter(Boolean).join(': ') };
}

function withAliases(schema: JsonSchema, keys: Names): JsonSchema {
  const renamed = { ...schema };
  if (isObject(schema.properties)) {
    const properties = Object.entries(schema.properties).map(([name, property]) =>
      keys.has(name) ? [keys.get(name), withRealName(property as JsonSchema, name)] : [name, property],
    );
    renamed.properties = Object.fromEntries(properties);
  }
  if (schema.required) renamed.required = itemsOf(schema.required).map((name) => keys.get(name as string) ?? name);
  return renamed;
}

/** Keys are changed in the text, because parsing it would round a long number. */
function rename(call: ToolCall, renaming: Renaming | undefined): ToolCall {
  if (!renaming) return call;
  const written = new Map([...renaming.keys].map(([from, to]) => [JSON.stringify(from), JSON.stringify(to)]));
  const renameKey = (whole: string, key: string, colon?: string): string =>
    colon ? (written.get(key) ?? key) + colon : whole;
  const args = isObjectJson(call.arguments) ? call.arguments.replace(JSON_STRING, renameKey) : call.arguments;
  return { ...call, name: renaming.name, arguments: args };
}
