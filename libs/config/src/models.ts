// The config file's entries for models.
import { z } from 'zod';
import { API_STYLES, headerValue, httpUrl } from './env.js';
import { type ModelSettings, modelSettingsSchema } from './model-settings.js';
import { headers } from './outside-tools.js';

/** A language model of the AI SDK. Only what every version shares is named, so that any provider's package fits. */
export interface SdkLanguageModel {
  readonly specificationVersion: 'v3' | 'v4';
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
}

/** The fields of a request's body that are ours to fill, in any style. */
const OWN_FIELDS = ['model', 'messages', 'input', 'system', 'tools', 'stream', 'stream_options'];
/** An SDK's model has these inside it. */
const CONNECTION_KEYS = ['baseUrl', 'apiKey', 'style', 'extraBody'] as const;

export function isSdkModel(value: unknown): value is SdkLanguageModel {
  const { specificationVersion, doStream } = Object(value) as Record<string, unknown>;
  return (specificationVersion === 'v3' || specificationVersion === 'v4') && typeof doStream === 'function';
}

export const nameOrSdkModel = z.custom<string | SdkLanguageModel>(
  (value) => (typeof value === 'string' && value !== '') || isSdkModel(value),
  "must be a model's name, or a language model of the AI SDK (specification v3 or v4)",
);

const dollars = z.number().nonnegative();

/** For a million tokens. */
const priceSchema = z.strictObject({
  input: dollars.describe('For input.'),
  output: dollars.describe('For output, reasoning included.'),
  cachedInput: dollars.optional().describe('For input that is read from a cache. By default `input`.'),
  cacheWriteInput: dollars.optional().describe('For input that is written to a cache. By default `input`.'),
});

export const modelSchema = z
  .strictObject({
    model: nameOrSdkModel.describe("The provider's name for it, by default the entry's own. Or a model of the AI SDK."),
    baseUrl: httpUrl.describe('By default `OPENAI_BASE_URL`.'),
    apiKey: headerValue.describe('By default `OPENAI_API_KEY`, which is never sent to another address.'),
    style: z
      .enum(API_STYLES)
      .describe('By default `responses` at OpenAI, `anthropic` at Anthropic, and `chat` anywhere else.'),
    headers: headers.unwrap().describe('Sent with each request. Their values are secrets.'),
    extraBody: z
      .record(z.string(), z.unknown())
      .describe("Merged into the top level of each request. It can't set the model, messages, tools or streaming."),
    settings: modelSettingsSchema.describe('What it is asked with.'),
    price: priceSchema.describe('Dollars for a million tokens. By default those of a public list.'),
  })
  .partial()
  .superRefine((entry, context) => {
    const refuse = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
    for (const field of OWN_FIELDS) {
      if (entry.extraBody?.[field] !== undefined)
        refuse(['extraBody', field], "extraBody can't set the model, messages, tools or streaming");
    }
    for (const key of isSdkModel(entry.model) ? CONNECTION_KEYS : []) {
      if (entry[key] !== undefined) refuse([key], 'a model of the AI SDK takes this from its own provider');
    }
  });

export type ModelConfig = z.output<typeof modelSchema>;

/** A run's model, and the settings that its agent puts over that model's own. */
export interface ModelChoice {
  /** Null means `CHAT_MODEL`. */
  model?: string | null;
  settings?: ModelSettings;
}

/** The name under which `models` keeps an SDK's model that an agent holds itself. It is the same in every version. */
export function heldModelName(agent: string, key: 'model' | 'utilityModel'): string {
  return `agents.${agent}.${key}`;
}

export function isHeldModelName(name: string): boolean {
  return /^agents\.[\w-]+\.(model|utilityModel)$/.test(name);
}
