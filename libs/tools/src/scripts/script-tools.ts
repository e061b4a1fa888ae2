import { RUN_CODE } from '../builtin/names.js';
import { compileSchema } from '../json-schema.js';
import { ToolFailure } from '../tool-failure.js';
import type { ToolDefinition } from '../tool.types.js';

function define(
  name: string,
  description: string,
  parameters: string[],
  more: Partial<ToolDefinition>,
): ToolDefinition {
  const schema = {
    type: 'object',
    properties: Object.fromEntries(parameters.map((key) => [key, { type: 'string' }])),
    required: parameters,
  };
  return {
    name,
    description,
    parameters: schema,
    findProblem: compileSchema(schema, 'arguments'),
    idempotent: true,
    ...more,
  };
}

const HOW_TO_WRITE = [
  'Run JavaScript, for work on many items or on a large file. `code` is the body of an async function.',
  'You get what it returns and what it gives console.log, and nothing else.',
  '`await tools.NAME(args)` calls any of your other tools, and gives its result (parsed, if it is JSON) or throws an error with a `code`.',
  'There are also `await files.list()`, `files.text(id)` and `files.create(name, text)`.',
  'It has no network, timers, imports or Intl, 5 s of computing and 1,000 calls.',
];

/** It does nothing itself: each effect is an inner call's. */
export const SCRIPT_TOOL = define(RUN_CODE, HOW_TO_WRITE.join(' '), ['code'], { isScript: true, vouches: 'figures' });

export const READ_FILE = 'files.text';

/** A script's `files`. They are calls, so that a replay gets the same. No tool of a team's can have a dot in its name. */
export const FILE_TOOLS = [
  define('files.list', "List the conversation's files.", [], {
    run: async (_, { files }) => JSON.stringify(await files.list()),
  }),
  // The text is not stored again, since a file never changes.
  define(READ_FILE, 'Read a file.', ['id'], {
    async run({ id }, { files }) {
      const file = (await files.list()).find((listed) => listed.id === id);
      if (!file) throw new ToolFailure('none', 'This conversation has no such file.');
      return JSON.stringify(file);
    },
  }),
  define('files.create', 'Make a file for the user.', ['name', 'text'], {
    idempotent: false,
    // Its name is the script's own word.
    vouches: 'figures',
    run: async ({ name, text }, { files }) => JSON.stringify(await files.create(name as string, text as string)),
  }),
];
