import { AgentCore } from 'agentcore/client';
import { BASE_PATH } from './base-path.js';
import { token } from './token.js';
import { fetchWithProgress } from './upload-progress.js';

let isRenewing = false;

/** A token that has stopped working is dropped, which signs the user out. */
async function fetchOrSignOut(url: string, init: RequestInit): Promise<Response> {
  const response = await fetchWithProgress(url, init);
  const isCurrent = new Headers(init.headers).get('Authorization') === `Bearer ${token.get()}`;
  if (response.status === 401 && isCurrent && !isRenewing) token.lapse();
  return response;
}

export const api = new AgentCore({ url: `${BASE_PATH}/`, token: token.get, fetch: fetchOrSignOut });

/** For work that ends the present token and gives another. A request in between doesn't sign the user out. */
export async function renewingToken(work: () => Promise<string>): Promise<void> {
  isRenewing = true;
  try {
    token.set(await work());
  } finally {
    isRenewing = false;
  }
}
