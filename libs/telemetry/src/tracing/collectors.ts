import type { Env } from '#config';

export interface Collector {
  name: 'langfuse' | 'otlp';
  url: string;
  headers: Record<string, string>;
  isJson: boolean;
}

/** Where spans go. Neither collector is ever sent the other's headers. */
export function collectorsOf(env: Env): Collector[] {
  return env.OTEL_SDK_DISABLED ? [] : [...langfuse(env), ...otlp(env)];
}

export function langfuseAuthorization(env: Env): string {
  return `Basic ${btoa(`${env.LANGFUSE_PUBLIC_KEY}:${env.LANGFUSE_SECRET_KEY}`)}`;
}

function langfuse(env: Env): Collector[] {
  if (!env.LANGFUSE_SECRET_KEY) return [];
  const headers = {
    authorization: langfuseAuthorization(env),
    'x-langfuse-ingestion-version': '4',
  };
  return [{ name: 'langfuse', url: under(env.LANGFUSE_HOST, '/api/public/otel/v1/traces'), headers, isJson: true }];
}

function otlp(env: Env): Collector[] {
  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const url = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? (base && under(base, '/v1/traces'));
  if (!url) return [];
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? env.OTEL_EXPORTER_OTLP_PROTOCOL;
  const headers = { ...env.OTEL_EXPORTER_OTLP_HEADERS, ...env.OTEL_EXPORTER_OTLP_TRACES_HEADERS };
  return [{ name: 'otlp', url, headers, isJson: protocol === 'http/json' }];
}

function under(base: string, path: string): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  return url.href;
}
