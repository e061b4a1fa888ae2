import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { backoff } from '#core';
import { isOutage } from '#database';
import { Credentials, type OAuthTokens, type Slot, type Stored } from './credentials.js';
import { GrantRefused, type Provider } from './provider.js';
import { Providers } from './providers.js';

const POLL_MS = 100;
const SAVE_TRIES = 8;

/** Renews a token in one process at a time, since a provider may revoke everything when it sees a refresh token twice. */
@Injectable()
export class Renewals implements OnApplicationShutdown {
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly credentials: Credentials,
    private readonly providers: Providers,
  ) {}

  /** A new refresh token that was not stored would cost its user a sign-in. */
  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.underWay);
  }

  /** What has taken the place of `stale`: nothing if the provider refused, and itself if it has no way to be renewed. */
  async renew(slot: Slot, stale: Stored, signal: AbortSignal): Promise<Stored | undefined> {
    const provider = stale.secret.refreshToken && (await this.providers.find(slot.connection));
    if (!provider) return stale;
    for (;;) {
      const isOurs = await this.credentials.beginRenewal(stale);
      if (isOurs) {
        const renewal = this.renewAt(provider, stale);
        this.underWay.add(renewal);
        await renewal.finally(() => this.underWay.delete(renewal));
      }
      const current = await this.credentials.find(slot);
      if (current?.id !== stale.id || current.version !== stale.version) return current;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  /** It takes no signal: once the provider has been asked, its answer must be kept, whatever becomes of the call. */
  private async renewAt(provider: Provider, stale: Stored): Promise<void> {
    let tokens: OAuthTokens;
    try {
      tokens = await provider.renew(stale.secret.refreshToken!);
    } catch (error) {
      if (error instanceof GrantRefused) return this.credentials.discard(stale);
      await this.credentials.giveUpRenewal(stale);
      throw error;
    }
    for (let tries = 1; ; tries += 1) {
      try {
        return await this.credentials.endRenewal(stale, tokens);
      } catch (error) {
        if (!isOutage(error) || tries === SAVE_TRIES) throw error;
        await sleep(backoff(tries, POLL_MS, 2000));
      }
    }
  }
}
