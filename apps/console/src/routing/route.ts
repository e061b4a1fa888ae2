import { useMemo, useSyncExternalStore } from 'react';
import { BASE_PATH } from '../api/base-path.js';

const BASE = `${BASE_PATH}/console/`;

/** `find` is text to highlight. It travels in the fragment, which no server or proxy sees. */
export type Route =
  | { page: 'new' | 'keys' | 'unknown' }
  | { page: 'memories'; memoryId?: string; find?: string }
  | { page: 'session'; sessionId: string; runId?: string; step?: number; find?: string };

export type SessionRoute = Extract<Route, { page: 'session' }>;

function parse(address: string): Route {
  const { pathname, hash } = new URL(address);
  const path = pathname.slice(BASE.length).replace(/\/$/, '');
  const fragment = new URLSearchParams(hash.slice(1));
  const find = fragment.get('find') ?? undefined;
  const step = /^\d+$/.test(fragment.get('step') ?? '') ? Number(fragment.get('step')) : undefined;

  const [, sessionId, runId] = /^sessions\/([\w-]+)(?:\/runs\/([\w-]+))?$/.exec(path) ?? [];
  if (sessionId) return { page: 'session', sessionId, runId, step, find };
  const memories = /^memories(?:\/([\w-]+))?$/.exec(path);
  if (memories) return { page: 'memories', memoryId: memories[1], find };
  return { page: path === '' ? 'new' : path === 'keys' ? 'keys' : 'unknown' };
}

function pathOf(route: Route): string {
  if (route.page === 'session') return `sessions/${route.sessionId}${route.runId ? `/runs/${route.runId}` : ''}`;
  if (route.page === 'memories' && route.memoryId) return `memories/${route.memoryId}`;
  return route.page === 'new' ? '' : route.page;
}

export function addressOf(route: Route): string {
  const fragment = new URLSearchParams();
  if ('step' in route && route.step !== undefined) fragment.set('step', String(route.step));
  if ('find' in route && route.find) fragment.set('find', route.find);
  return `${BASE}${pathOf(route)}${fragment.size ? `#${fragment}` : ''}`;
}

export function navigate(route: Route, how: 'pushState' | 'replaceState' = 'pushState'): void {
  const address = addressOf(route);
  if (address === location.pathname + location.hash) return;
  history[how](null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
}

function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

export function useRoute(): Route {
  const address = useSyncExternalStore(subscribe, () => location.href);
  return useMemo(() => parse(address), [address]);
}
