import { afterAll, beforeEach } from '@jest/globals';
import type { Client } from './client.js';
import { freePort } from './loopback.server.js';
import { confirmationFrom, Tracker } from './tracker.js';

/** A tracker, and the settings of a server that its users can be sent back to. */
export async function useTracker() {
  const PORT = String(await freePort());
  const settings = {
    PORT,
    PUBLIC_URL: `http://127.0.0.1:${PORT}`,
    ENCRYPTION_KEY: 'the first key, of 32 characters or more',
  };
  const tracker = new Tracker();
  await tracker.start(settings.PUBLIC_URL);
  afterAll(() => tracker.stop());
  beforeEach(() => {
    Object.assign(tracker, { renewals: 0, refusals: 0, tokenSeconds: 3600, isDown: false });
    tracker.effects.length = 0;
  });

  async function signIn(user: Client, name: string, connection = 'tracker', link?: string): Promise<void> {
    link ??= (await user.expect(200, 'post', `/connections/${connection}/start`)).url;
    await user.expect(204, 'post', `/connections/${connection}/confirm`, {
      confirmation: await confirmationFrom(link!, name),
    });
  }

  return { tracker, settings, signIn };
}
