import { createHash } from 'node:crypto';
import type { Config, ModelChoice } from '#config';
import { type FoundPassage, type KnowledgeSearch, MAX_QUERY_LENGTH } from '#knowledge';
import { type Citation, shownResult } from '#runs';
import { compileSchema } from './json-schema.js';
import type { ToolDefinition } from './tool.types.js';

/** An item of a search tool's result. */
export type ShownPassage = Citation & { text: string };

const PASSAGES = 5;
const REF_LENGTH = 6;
/** No digit, so that a ref is not taken for an identifier, and no vowel, so that it is no word. */
const REF_LETTERS = 'bcdfghjkmnpqrstvwxz';

const HOW_TO_CITE =
  'It gives passages, each with a "ref". After a statement that rests on a passage, write its ref in square brackets: [ref].';

const PARAMETERS = {
  type: 'object',
  properties: {
    query: { type: 'string', minLength: 1, maxLength: MAX_QUERY_LENGTH, description: 'A question, or its key words.' },
  },
  required: ['query'],
};

export function searchToolName(base: string): string {
  return `search_${base}`;
}

export function defineSearchTool(base: string, search: KnowledgeSearch, config: Config): ToolDefinition {
  const about = config.file.knowledge[base]?.description;
  return {
    name: searchToolName(base),
    description: [`Search the knowledge base "${base}".`, about, HOW_TO_CITE].filter(Boolean).join(' '),
    parameters: PARAMETERS,
    findProblem: compileSchema(PARAMETERS, 'arguments'),
    idempotent: true,
    knowledge: base,
    async run({ query }, { userId, tenant, agent, signal }): Promise<string> {
      const found = await search.search(userId, { name: base, tenant }, query as string, PASSAGES, signal);
      return fitted(
        found.map((passage) => show(base, passage)),
        config,
        config.agents.get(agent ?? ''),
      );
    },
  };
}

/** A passage has the same ref in every search. */
function show(base: string, { document_id, title, url, text }: FoundPassage): ShownPassage {
  const hash = createHash('sha256')
    .update(JSON.stringify([base, document_id, text]))
    .digest();
  const ref = Array.from(hash.subarray(0, REF_LENGTH), (byte) => REF_LETTERS[byte % REF_LETTERS.length]).join('');
  return { ref, document_id, title, url, text };
}

/** A result that is too long would be cut in the middle of its JSON. So the last passages go, and then half of the first. */
function fitted(passages: ShownPassage[], config: Config, choice?: ModelChoice): string {
  const json = config.withoutSecrets(JSON.stringify(passages));
  const [best] = passages;
  if (!best?.text || shownResult(json, config, choice) === json) return json;
  if (passages.length > 1) return fitted(passages.slice(0, -1), config, choice);
  const characters = [...best.text];
  return fitted([{ ...best, text: characters.slice(0, characters.length / 2).join('') }], config, choice);
}
