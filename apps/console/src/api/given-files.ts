import { BASE_PATH } from './base-path.js';
import { fetchOrSignOut } from './client.js';
import { token } from './token.js';
import type { Attachment } from './types.js';

export type GivenFile = Attachment & { is_cut: boolean; left_out: string[] };

/** How much of each file of a run's message its model was given. */
export async function loadGivenFiles(runId: string): Promise<GivenFile[]> {
  const headers = { Authorization: `Bearer ${token.get()}` };
  const response = await fetchOrSignOut(`${BASE_PATH}/runs/${runId}/attachments`, { headers });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return (await response.json()) as GivenFile[];
}
