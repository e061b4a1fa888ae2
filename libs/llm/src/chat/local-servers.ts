// Servers of open weights are known by the fingerprint in their replies, so no other server is ever asked what it is.
import type { Endpoint } from '../http/endpoint.js';
import { countOf, type Fields, fieldsOf, itemsOf, stringOf } from '../loose-json.js';

export const SMALLEST_OLLAMA_WINDOW = 2048;
const PROBE_MS = 3000;

export function isFromOllama(frame: Fields): boolean {
  return frame.system_fingerprint === 'fp_ollama';
}

/** Whether the server enforces a schema by a grammar: Ollama, llama.cpp or vLLM. */
export function usesGrammars(frame: Fields): boolean {
  return isFromOllama(frame) || /^(b\d+-|vllm)/.test(stringOf(frame.system_fingerprint));
}

/** The window with which Ollama has loaded a model, which it lists only while it is loaded. Undefined if it doesn't say. */
export async function readOllamaWindow(
  { connection, outbound }: Endpoint,
  model: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const url = new URL(connection.baseUrl);
  url.pathname = url.pathname.replace(/(\/v1)?\/*$/, '/api/ps');
  const headers = new Headers(connection.headers);
  if (connection.apiKey && !headers.has('authorization')) headers.set('authorization', `Bearer ${connection.apiKey}`);
  try {
    const response = await outbound.fetch(url, {
      headers: Object.fromEntries(headers),
      redirect: 'error',
      signal: AbortSignal.timeout(PROBE_MS),
    });
    const loaded = itemsOf(fieldsOf(await response.json()).models).map(fieldsOf);
    const names = [model.toLowerCase(), `${model.toLowerCase()}:latest`];
    return (
      countOf(loaded.find(({ name }) => names.includes(stringOf(name).toLowerCase()))?.context_length) || undefined
    );
  } catch {
    // A gateway may pass the fingerprint on, and not this route.
    signal.throwIfAborted();
    return undefined;
  }
}
