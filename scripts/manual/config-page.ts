import { fileSchema } from '../../libs/config/src/config-schema.js';
import { mcpCommandSchema, mcpUrlSchema } from '../../libs/config/src/outside-tools.js';
import { code, type Shape, shapeOf, table, typeOf } from './markdown.js';

const INTRODUCTION = `# The config

Every key of \`agentcore.config.ts\` and \`agentcore.json\`. Functions, Zod schemas and models of the AI SDK need a config in code. [Define an agent](../guides/define-an-agent.md) says how the file is found and read. What differs by machine is a [setting](settings.md).`;

export function configPage(): string {
  const top = shapeOf(fileSchema);
  const sections = Object.entries(top.properties!).flatMap(([key, shape]) =>
    key === 'mcpServers'
      ? [
          sectionOf('`mcpServers.NAME` with a `command`', shapeOf(mcpCommandSchema)),
          sectionOf('`mcpServers.NAME` with a `url`', shapeOf(mcpUrlSchema)),
        ]
      : entryOf(key, shape).map(([path, entry]) => sectionOf(code(path), entry)),
  );
  const overview = Object.entries(top.properties!).map(([key, shape]) => [code(key), meaningOf(key, shape)]);
  return [INTRODUCTION, table(['Key', 'Holds'], overview), ...sections].join('\n\n');
}

/** The object with keys of its own that a key holds, itself or in a list or by name. */
function entryOf(key: string, shape: Shape): [path: string, entry: Shape][] {
  const { items, additionalProperties: named } = shape;
  const places: [string, unknown][] = [
    [key, shape],
    [`${key}[]`, items],
    [`${key}.NAME`, named],
  ];
  return places.filter((place): place is [string, Shape] => Boolean((place[1] as Shape | undefined)?.properties));
}

function sectionOf(title: string, entry: Shape): string {
  return `## ${title}\n\n${table(['Key', 'Type', 'Default', 'Meaning'], rowsOf(entry, ''))}`;
}

function rowsOf({ properties = {}, required = [] }: Shape, prefix: string): string[][] {
  return Object.entries(properties).flatMap(([key, shape]) => {
    const path = prefix + key;
    const row = [
      code(path),
      typeOf(shape),
      required.includes(key) ? 'required' : defaultOf(shape),
      meaningOf(path, shape),
    ];
    // A JSON Schema's keys are not ours to explain.
    const inner = key === 'parameters' ? [] : entryOf(path, shape);
    return [row, ...inner.flatMap(([place, entry]) => rowsOf(entry, `${place}.`))];
  });
}

function defaultOf({ default: value }: Shape): string {
  return ['boolean', 'number', 'string'].includes(typeof value) && value !== '' ? code(JSON.stringify(value)) : '';
}

function meaningOf(path: string, { description }: Shape): string {
  if (!description) throw new Error(`The config's key ${path} needs a .describe().`);
  return description;
}
