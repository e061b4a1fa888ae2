import { StartError } from '#core';
import { proxiesIn } from '#outbound';
import { Config } from './config.js';
import { loadConfigFile, readJsonConfig } from './config-file.js';
import { findConfigModule, importConfig } from './config-module.js';
import { type Env, parseEnv, type Variables } from './env.js';
import { type EnvFile, readEnvFile } from './env-file.js';
import type { ConfigDocument } from './json-document.js';
import { secretsOfVariable } from './secrets.js';

interface LoadOptions {
  hasHost?: boolean;
  /** False reads no `.env`, unless `ENV_FILE` names one. */
  findsEnvFile?: boolean;
  /** Fills a placeholder whose variable is not set, where that is no mistake. */
  whenUnset?: string;
}

/** Reads the environment, and then `ENV_FILE`. */
export function loadSettings(
  environment: Variables = process.env,
  findsEnvFile = true,
): { env: Env; envFile: EnvFile } {
  const given = withoutEmpty(environment);
  const path = given.ENV_FILE ?? (findsEnvFile ? '.env' : undefined);
  const envFile: EnvFile = path ? readEnvFile(path, given) : { variables: {}, problems: new Map() };
  const variables = { ...withoutEmpty(envFile.variables), ...given };
  return { env: parseEnv(variables), envFile: { ...envFile, variables } };
}

/** For a command, which owns its process: the config may be code, and that code finds `.env` in `process.env`. */
export async function loadProjectConfig(): Promise<Config> {
  const environment = { ...process.env };
  const { env, envFile } = loadSettings(environment);
  const path = findConfigModule(env.CONFIG_FILE);
  if (!path) return loadConfig(environment);
  Object.assign(process.env, envFile.variables);
  return loadConfig(environment, await importConfig(path));
}

/** Reads the settings, and `CONFIG_FILE` as JSON unless it is given a config. Throws a StartError that names what is wrong. */
export function loadConfig(
  environment: Variables = process.env,
  document?: ConfigDocument,
  { hasHost = false, findsEnvFile, whenUnset }: LoadOptions = {},
): Config {
  const { env, envFile } = loadSettings(environment, findsEnvFile);
  const { variables } = envFile;
  const { file, agents, secrets, placeOf } = loadConfigFile(
    document ?? readJsonConfig(env.CONFIG_FILE),
    envFile,
    whenUnset,
  );
  const proxies = proxiesIn(variables);
  const passwords = [env.DATABASE_URL, env.REDIS_URL, proxies.http, proxies.https].map((url) => url && passwordOf(url));
  const allSecrets = [
    env.JWT_SECRET,
    env.ENCRYPTION_KEY,
    env.PREVIOUS_ENCRYPTION_KEY,
    env.OPENAI_API_KEY,
    env.SEARCH_API_KEY,
    env.METRICS_TOKEN,
    ...tracingSecrets(env),
    ...passwords,
    ...secrets,
    // A tool in code may read any of them.
    ...Object.entries(variables).flatMap(([name, value = '']) => secretsOfVariable(name, value)),
  ];
  const config = new Config(env, file, proxies, allSecrets, placeOf, agents, hasHost);
  const problem =
    findConflict(config, variables) ?? (whenUnset === undefined ? findConnectionProblem(config) : undefined);
  if (problem) throw new StartError(problem);
  return config;
}

function withoutEmpty(variables: Variables): Variables {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
}

// With its delimiters, since a password such as "postgres" is also a word.
function passwordOf(url: string): string | undefined {
  const { password } = new URL(url);
  return password ? `:${password}@` : undefined;
}

function tracingSecrets(env: Env): (string | undefined)[] {
  const { LANGFUSE_PUBLIC_KEY: publicKey, LANGFUSE_SECRET_KEY: secretKey } = env;
  const headers = Object.entries({ ...env.OTEL_EXPORTER_OTLP_HEADERS, ...env.OTEL_EXPORTER_OTLP_TRACES_HEADERS });
  return [
    secretKey,
    secretKey && btoa(`${publicKey}:${secretKey}`),
    ...headers.map(([, value]) => value.replace(/^(Bearer|Basic) /i, '')),
  ];
}

function findConnectionProblem({ env, file }: Config): string | undefined {
  const connections = Object.entries(file.connections);
  // Only then, since a host may have a variable of that name for itself.
  if (connections.length && (env.ENCRYPTION_KEY?.length ?? 0) < 32)
    return 'Connections need ENCRYPTION_KEY, of at least 32 characters. Make one with `openssl rand -hex 32`, and keep it.';
  const [name] = connections.find(([, { authorizeUrl }]) => authorizeUrl) ?? [];
  return name && !env.PUBLIC_URL
    ? `connections.${name} needs PUBLIC_URL, the address to which its provider sends users back.`
    : undefined;
}

function findConflict(config: Config, variables: Variables): string | undefined {
  const { env, file, agents, isProduction, isOffline, hasDefaultProvider } = config;
  if (Boolean(env.DATABASE_URL) !== Boolean(env.REDIS_URL)) {
    return 'Set both DATABASE_URL and REDIS_URL, or neither to use the embedded stores.';
  }
  if (Boolean(env.LANGFUSE_PUBLIC_KEY) !== Boolean(env.LANGFUSE_SECRET_KEY)) {
    return 'Set both LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, or neither.';
  }
  // Only with an endpoint: a host may set the protocol for its other programs.
  if ((env.OTEL_EXPORTER_OTLP_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) && !env.OTEL_SDK_DISABLED) {
    const name = `OTEL_EXPORTER_OTLP_${env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ? 'TRACES_' : ''}PROTOCOL` as const;
    if (![undefined, 'http/protobuf', 'http/json'].includes(env[name]))
      return `${name} must be http/protobuf or http/json. Use the collector's HTTP port, usually 4318.`;
  }
  if (env.SEARCH_PROVIDER === 'searxng' && !env.SEARCH_BASE_URL)
    return 'SEARCH_PROVIDER needs SEARCH_BASE_URL for SearXNG.';
  if (env.SEARCH_PROVIDER === 'brave' && !env.SEARCH_API_KEY) return 'SEARCH_PROVIDER needs SEARCH_API_KEY for Brave.';
  if (!isOffline && !hasDefaultProvider) {
    const agentsHaveModels = agents.size > 0 && [...agents.values()].every(({ model }) => model !== null);
    const names = {
      CHAT_MODEL: agentsHaveModels && !variables.CHAT_MODEL ? [] : [env.CHAT_MODEL],
      FALLBACK_MODELS: env.FALLBACK_MODELS,
      UTILITY_MODEL: env.UTILITY_MODEL ? [env.UTILITY_MODEL] : [],
    };
    const [stray] =
      Object.entries(names).find(([, models]) => models.some((name) => !Object.hasOwn(file.models, name))) ?? [];
    if (stray)
      return `${stray} is not in the config file's "models". Name one of those, or set OPENAI_API_KEY or OPENAI_BASE_URL.`;
  }
  const missing = [
    !env.DATABASE_URL && 'DATABASE_URL and REDIS_URL',
    !env.JWT_SECRET && 'JWT_SECRET',
    isOffline && 'a model (OPENAI_API_KEY or OPENAI_BASE_URL)',
  ].filter(Boolean);
  return isProduction && missing.length
    ? `NODE_ENV=production needs ${missing.join(', ')}. Set what is missing.`
    : undefined;
}
