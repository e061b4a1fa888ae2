import { type Config, isSdkModel } from '#config';

/** The settings that decide a model's name, address, key and API style, as the operator knows them. */
export interface ModelSettings {
  name: string;
  url: string;
  key: string;
  style: string;
}

const OF_SDK_MODEL: ModelSettings = {
  name: "the model's id in the config file",
  url: "its provider's base URL",
  key: "its provider's API key",
  style: "its provider's options",
};

export function settingsOf(model: string, config: Config): ModelSettings {
  const { env } = config;
  const own = config.modelEntry(model);
  if (isSdkModel(own?.model)) return OF_SDK_MODEL;
  const inFile = (key: string): string => `models.${model}.${key} in the config file`;
  const byRole = env.FALLBACK_MODELS.includes(model) ? 'FALLBACK_MODELS' : 'UTILITY_MODEL';
  const inEnvironment = model === env.CHAT_MODEL ? 'CHAT_MODEL' : byRole;
  return {
    name: own ? inFile('model') : inEnvironment,
    url: own?.baseUrl ? inFile('baseUrl') : 'OPENAI_BASE_URL',
    key: own?.baseUrl || own?.apiKey ? inFile('apiKey') : 'OPENAI_API_KEY',
    style: own?.baseUrl || own?.style ? inFile('style') : 'OPENAI_API_STYLE',
  };
}

/** What to do about a failed attempt, by its code. */
export function cureFor(code: string, { name, url, key, style }: ModelSettings): string {
  const cures: Record<string, string> = {
    connection_failed: `Check ${url}, that the server is running, and HTTP_PROXY, HTTPS_PROXY and NO_PROXY if you use a proxy.`,
    not_configured: `Set ${url} or ${key}.`,
    unauthorized: `Set ${key} to a valid key that may use this model.`,
    quota_exceeded: `Add credit to the account of ${key}.`,
    rate_limited: `Try again later, or raise the rate limit of the account of ${key}.`,
    idle_timeout: 'Raise LLM_IDLE_TIMEOUT if the model is only slow.',
    total_timeout: 'Raise LLM_TOTAL_TIMEOUT if the model is only slow.',
    context_overflow: 'Start its server with a longer context.',
  };
  return (
    cures[code] ??
    `Check that ${name} names a model that the server has, that ${url} is the API's root (it usually ends in /v1), and ${style}.`
  );
}
