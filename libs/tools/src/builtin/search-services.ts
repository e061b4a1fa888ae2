import { z } from 'zod';
import type { Env } from '#config';

export const MAX_RESULTS = 5;
const MAX_QUERY_CHARACTERS = 400;
const MAX_BRAVE_WORDS = 50;

export interface SearchResult {
  title: string;
  url: string;
  content: string;
}

interface SearchService {
  baseUrl?: string;
  /** Cuts a query to what the service takes. */
  shorten?(query: string): string;
  request(
    query: string,
    key: string | undefined,
  ): { path: string; method?: string; headers: Record<string, string>; body?: string };
  /** Fails on a reply that is not a list of results, so that a broken search never reads as an empty one. */
  reply: z.ZodType<SearchResult[]>;
  hints: Record<number, string>;
}

const firstCharacters = (query: string): string => query.slice(0, MAX_QUERY_CHARACTERS).replace(/\p{Cs}$/u, '');
const firstWords = (query: string): string => query.split(/\s+/, MAX_BRAVE_WORDS).join(' ');

const text = z.string().catch('');
const result = z.object({ title: text, url: z.string(), content: text });

export const SEARCH_SERVICES: Record<Env['SEARCH_PROVIDER'], SearchService> = {
  tavily: {
    baseUrl: 'https://api.tavily.com',
    shorten: firstCharacters,
    request: (query, key) => ({
      path: '/search',
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(key ? { authorization: `Bearer ${key}` } : { 'x-tavily-access-mode': 'keyless' }),
      },
      body: JSON.stringify({ query, max_results: MAX_RESULTS }),
    }),
    reply: z.object({ results: z.array(result) }).transform(({ results }) => results),
    hints: { 401: 'SEARCH_API_KEY is wrong or missing', 432: 'the plan is spent' },
  },
  brave: {
    baseUrl: 'https://api.search.brave.com',
    shorten: (query) => firstCharacters(firstWords(query)),
    request: (query, key = '') => ({
      path: `/res/v1/web/search?${new URLSearchParams({ q: query, count: String(MAX_RESULTS) }).toString()}`,
      headers: { accept: 'application/json', 'x-subscription-token': key },
    }),
    // Brave leaves `web` out when it finds nothing.
    reply: z
      .object({ type: text, web: z.object({ results: z.array(result.extend({ description: text })) }).optional() })
      .refine(({ type, web }) => web !== undefined || type === 'search')
      .transform(({ web }) =>
        (web?.results ?? []).map(({ title, url, description }) => ({ title, url, content: description })),
      ),
    hints: { 401: 'SEARCH_API_KEY is wrong', 422: 'SEARCH_API_KEY is most likely wrong' },
  },
  searxng: {
    request: (query) => ({
      path: `/search?${new URLSearchParams({ q: query, format: 'json' }).toString()}`,
      headers: { accept: 'application/json' },
    }),
    reply: z
      .object({ results: z.array(result), unresponsive_engines: z.array(z.unknown()).default([]) })
      .refine(
        ({ results, unresponsive_engines }) => results.length > 0 || !unresponsive_engines.length,
        "SearXNG's engines did not answer",
      )
      .transform(({ results }) => results),
    hints: { 403: "SearXNG's settings must list json under search.formats" },
  },
};
