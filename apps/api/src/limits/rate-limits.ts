import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { limitReached } from '#core';
import { RateCounters } from '#platform';

export type RateSetting = 'RATE_LIMIT_RUNS' | 'RATE_LIMIT_AUTH' | 'RATE_LIMIT_DEFAULT';

@Injectable()
export class RateLimits {
  constructor(
    private readonly counters: RateCounters,
    private readonly config: Config,
  ) {}

  /** Throws if that is one too many for this user or address. */
  async count(setting: RateSetting, subject: string | undefined): Promise<void> {
    const limit = this.config.env[setting];
    const wait =
      this.config.env.RATE_LIMIT_ENABLED && subject && (await this.counters.take(`${setting}:${subject}`, limit));
    if (wait) throw limitReached('rate_limited', `Over the limit of ${limit} a minute (${setting}).`, wait);
  }
}
