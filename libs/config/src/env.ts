import { unescape } from 'node:querystring';
import { z } from 'zod';
import { StartError } from '#core';

export type Variables = Record<string, string | undefined>;

// A Node timer overflows after 24.8 days.
const MAX_SECONDS = 2_000_000;

export const API_STYLES = ['responses', 'chat', 'anthropic'] as const;
/** From the least to the most. */
export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];
export const LEAST_CONTEXT_TOKENS = 1000;

const text = z.string();

function number(expected: string, accepts: (value: number) => boolean): z.ZodType<number, string> {
  return text
    .regex(/^(\d+\.?\d*|\.\d+)$/, expected)
    .transform(Number)
    .refine(accepts, expected);
}

function whole(min: number, max = 1_000_000_000): z.ZodType<number, string> {
  return number(`must be a whole number from ${min} to ${max}`, (n) => Number.isInteger(n) && n >= min && n <= max);
}

function oneOf<const T extends string>(...values: T[]): z.ZodType<T, string> {
  return text.toLowerCase().pipe(z.enum(values, `must be one of ${values.join(', ')}`));
}

function url(protocol: RegExp, example: string): z.ZodType<string, string> {
  const expected = `must be a URL such as ${example}, with special characters in a password percent-encoded`;
  return text.refine((value) => URL.canParse(value) && protocol.test(value), expected);
}

export const httpUrl = text.refine((value) => {
  const parsed = URL.canParse(value) && new URL(value);
  return parsed && /^https?:$/.test(parsed.protocol) && !parsed.username && !parsed.password;
}, 'must be an http:// or https:// URL without a user name or password');

export const headerValue = text.regex(/^[\x20-\x7e]*$/, 'must hold only printable ASCII characters');

const seconds = number(`must be a number of seconds above 0, at most ${MAX_SECONDS}`, (n) => n > 0 && n <= MAX_SECONDS);
const secondsOrZero = number(`must be a number of seconds, at most ${MAX_SECONDS}`, (n) => n <= MAX_SECONDS);
const days = number('must be a number of days above 0, at most 36500', (n) => n > 0 && n <= 36_500);
const flag = z.stringbool({ error: 'must be true or false' });
// We send spans and no events, so EVENT_ONLY captures nothing.
const contentInSpans = z.union(
  [flag, z.stringbool({ truthy: ['span_only', 'span_and_event'], falsy: ['event_only', 'no_content'] })],
  'must be true, false, SPAN_ONLY, SPAN_AND_EVENT, EVENT_ONLY or NO_CONTENT',
);
const port = whole(0, 65_535);
const list = text.transform((value) => value.split(',').flatMap((item) => item.trim() || []));

const PAIR = /^([\w.-]+) *= *(.*)$/;
/** OpenTelemetry's `name=value,name=value`, whose values may be percent-encoded. */
const pairs = list
  .refine((items) => items.every((item) => PAIR.test(item)), 'must be name=value pairs, separated by commas')
  .transform((items): Record<string, string> =>
    Object.fromEntries(items.map((item) => [item.replace(PAIR, '$1'), unescape(item.replace(PAIR, '$2'))])),
  );
const headers = pairs.pipe(z.record(text, headerValue));

const origin = z.union(
  [
    z.literal('*'),
    httpUrl
      .refine((value) => URL.canParse(value) && new URL(value).pathname === '/')
      .transform((value) => new URL(value).origin),
  ],
  'must be * or origins such as https://app.example.com, with no path, separated by commas',
);

const publicUrl = httpUrl
  .refine((value) => !/[?#]/.test(value), 'must have no query and no fragment')
  .transform((value) => new URL(value).href.replace(/\/+$/, ''));

const address = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6(), z.enum(['loopback', 'linklocal', 'uniquelocal'])]);
// "true" means one proxy. Trusting every hop would let a client choose its own address.
const proxies = z.union(
  [whole(0, 100), flag.transform((isOn) => isOn && 1), list.pipe(z.array(address))],
  "must be true, false, the number of proxies, or the proxies' addresses separated by commas",
);

export const envSchema = z.object({
  NODE_ENV: text.optional(),
  HOST: text.default('127.0.0.1'),
  PORT: port.default(8000),
  /** Once parsed, it has no slash at its end. */
  PUBLIC_URL: publicUrl.optional(),
  WORKER_PORT: port.optional(),
  DATABASE_URL: url(/^postgres(ql)?:\/\//, 'postgres://user:password@host:5432/name').optional(),
  DATABASE_SCHEMA: text
    .regex(
      /^(?!pg_)[a-z_][a-z\d_-]{0,62}$/,
      'must be up to 63 lower-case letters, digits, "_" or "-", and not start with a digit or pg_',
    )
    .optional(),
  REDIS_URL: url(/^rediss?:\/\//, 'redis://host:6379').optional(),
  DATA_DIR: text.default('.data'),
  RETENTION_DAYS: days.optional(),
  MAX_FILE_MB: number('must be a number of megabytes above 0, at most 100', (n) => n > 0 && n <= 100).default(20),
  STORAGE_MB_PER_USER: number('must be a number of megabytes', Number.isFinite).default(200),
  CONFIG_FILE: text.optional(),
  LOG_LEVEL: oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent').default('info'),

  JWT_SECRET: text.min(32, 'must be at least 32 characters long').optional(),
  ENCRYPTION_KEY: text.optional(),
  PREVIOUS_ENCRYPTION_KEY: text.optional(),
  JWT_ACCESS_TOKEN_EXPIRE_DAYS: days.default(7),
  ALLOW_REGISTRATION: flag.optional(),
  MEMBER_TOOLS: list.default([]),
  METRICS_TOKEN: headerValue.optional(),
  ALLOWED_ORIGINS: list.pipe(z.array(origin)).default([]),
  TRUST_PROXY: proxies.default(false),
  RATE_LIMIT_ENABLED: flag.default(true),
  RATE_LIMIT_RUNS: whole(1).default(120),
  RATE_LIMIT_AUTH: whole(1).default(20),
  RATE_LIMIT_DEFAULT: whole(1).default(1200),
  MAX_ACTIVE_RUNS_PER_USER: whole(1).default(50),

  OPENAI_API_KEY: headerValue.optional(),
  OPENAI_BASE_URL: httpUrl.optional(),
  OPENAI_API_STYLE: oneOf(...API_STYLES).optional(),
  CHAT_MODEL: text.default('gpt-5.6-luna'),
  FALLBACK_MODELS: list.default([]),
  UTILITY_MODEL: text.optional(),
  EMBEDDING_MODEL: text.default('text-embedding-3-small'),
  REASONING_EFFORT: oneOf(...REASONING_EFFORTS).default('medium'),
  STREAM_TOKENS: flag.default(true),
  LLM_MAX_ATTEMPTS: whole(1, 100).default(3),
  LLM_RETRY_BASE_MS: whole(0, 600_000).default(500),
  LLM_IDLE_TIMEOUT: seconds.default(120),
  LLM_TOTAL_TIMEOUT: seconds.default(300),
  CONTEXT_TOKENS: whole(LEAST_CONTEXT_TOKENS).default(100_000),

  MAX_ITERATIONS: whole(1).default(25),
  RUN_TIMEOUT: seconds.default(900),
  TOOL_TIMEOUT: seconds.default(30),
  RUN_LEASE: seconds.default(10),
  MAX_RUN_ATTEMPTS: whole(1, 1000).default(5),
  WORKER_CONCURRENCY: whole(1).default(1000),
  WEBHOOK_RETRY_BASE: seconds.default(5),

  MEMORY_EXTRACTION: flag.default(true),
  CACHE_TTL_SECONDS: secondsOrZero.default(60),

  SEARCH_PROVIDER: oneOf('tavily', 'brave', 'searxng').default('tavily'),
  SEARCH_API_KEY: headerValue.optional(),
  SEARCH_BASE_URL: httpUrl.optional(),

  LANGFUSE_PUBLIC_KEY: headerValue.optional(),
  LANGFUSE_SECRET_KEY: headerValue.optional(),
  LANGFUSE_BASE_URL: httpUrl.optional(),
  LANGFUSE_BASEURL: httpUrl.optional(),
  /** Once parsed, Langfuse's address, whichever of the three names gave it. */
  LANGFUSE_HOST: httpUrl.default('https://cloud.langfuse.com'),
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl.optional(),
  OTEL_EXPORTER_OTLP_HEADERS: headers.optional(),
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: headers.optional(),
  OTEL_EXPORTER_OTLP_PROTOCOL: text.toLowerCase().optional(),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: text.toLowerCase().optional(),
  OTEL_SERVICE_NAME: text.optional(),
  OTEL_RESOURCE_ATTRIBUTES: pairs.default({}),
  OTEL_BSP_SCHEDULE_DELAY: whole(0, 600_000).default(1000),
  OTEL_SDK_DISABLED: flag.default(false),
  OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: contentInSpans.optional(),
  PROFILING_DIR: text.optional(),
  PROFILING_THRESHOLD_SECONDS: secondsOrZero.default(2),
});

/** The settings under their own names. Times are seconds unless the name says otherwise. */
export type Env = z.output<typeof envSchema>;

export const SETTING_NAMES: string[] = Object.keys(envSchema.shape);

export function parseEnv(variables: Variables): Env {
  const { data, error } = envSchema.safeParse(variables);
  if (data) return { ...data, LANGFUSE_HOST: data.LANGFUSE_BASE_URL ?? data.LANGFUSE_BASEURL ?? data.LANGFUSE_HOST };
  throw new StartError(`${error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join('; ')}.`);
}
