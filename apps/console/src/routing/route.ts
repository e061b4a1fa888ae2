import { useMemo, useSyncExternalStore } from 'react';
import { BASE_PATH } from '../api/base-path.js';

const BASE = `${BASE_PATH}/console/`;

const SECTIONS = [
  'inbox',
  'conversations',
  'agents',
  'usage',
  'knowledge',
  'end-users',
  'tenants',
  'workflows',
  'schedules',
  'webhooks',
  'accounts',
  'account',
  'memories',
  'keys',
] as const;
export type Section = (typeof SECTIONS)[number];

/** A page's filters and choices. An empty one is left out of the address. */
export type Query = Record<string, string | undefined>;

interface Place {
  query?: Query;
  step?: number;
  /** Text to highlight. It travels in the fragment, which no server or proxy sees. */
  find?: string;
}

export type SessionRoute = Place & { page: 'session'; sessionId: string; runId?: string };
/** A run whose session is not known yet. */
export type RunRoute = Place & { page: 'run'; runId: string };
export type SectionRoute = Place & { page: Section | 'new' | 'unknown'; id?: string };
export type Route = SessionRoute | RunRoute | SectionRoute;

function parse(address: string): Route {
  const { pathname, searchParams, hash } = new URL(address);
  const path = pathname.slice(BASE.length).replace(/\/$/, '');
  const fragment = new URLSearchParams(hash.slice(1));
  const place: Place = {
    query: Object.fromEntries([...searchParams].filter(([, value]) => value)),
    step: /^\d+$/.test(fragment.get('step') ?? '') ? Number(fragment.get('step')) : undefined,
    find: fragment.get('find') ?? undefined,
  };

  const [, sessionId, runId] = /^sessions\/([\w-]+)(?:\/runs\/([\w-]+))?$/.exec(path) ?? [];
  if (sessionId) return { page: 'session', sessionId, runId, ...place };
  const [, name, id] = /^([\w-]+)(?:\/([\w-]+))?$/.exec(path) ?? [];
  if (name === 'runs' && id) return { page: 'run', runId: id, ...place };
  const page = path === '' ? 'new' : (SECTIONS.find((section) => section === name) ?? 'unknown');
  return { page, id, ...place };
}

function pathOf(route: Route): string {
  if (route.page === 'session') return `sessions/${route.sessionId}${route.runId ? `/runs/${route.runId}` : ''}`;
  if (route.page === 'run') return `runs/${route.runId}`;
  if (route.page === 'new') return '';
  return route.id ? `${route.page}/${route.id}` : route.page;
}

function encode(sign: '?' | '#', values: Query): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length ? `${sign}${new URLSearchParams(given)}` : '';
}

export function addressOf(route: Route): string {
  const { query = {}, step, find } = route;
  return `${BASE}${pathOf(route)}${encode('?', query)}${encode('#', { step: step?.toString(), find })}`;
}

export function navigate(route: Route, how: 'pushState' | 'replaceState' = 'pushState'): void {
  const address = addressOf(route);
  if (address === location.pathname + location.search + location.hash) return;
  history[how](null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** Changes some of the present page's filters. */
export function changeQuery(changes: Query): void {
  const route = parse(location.href);
  navigate({ ...route, query: { ...route.query, ...changes } }, 'replaceState');
}

export function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

export function useRoute(): Route {
  const address = useSyncExternalStore(subscribe, () => location.href);
  return useMemo(() => parse(address), [address]);
}

export function useQuery(): Query {
  return useRoute().query ?? {};
}
