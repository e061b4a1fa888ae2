import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { ModelDirectory } from './model.directory.js';
import type { Reply } from './model.types.js';

const MILLION = 1_000_000;

type Tariff = (usage: Reply['usage']) => number | undefined;

/** What replies cost, by the config's `price` or else by a price list that ships with the server. */
@Injectable()
export class Prices {
  private readonly tariffs = new Map<string, Promise<Tariff>>();

  constructor(
    private readonly config: Config,
    private readonly directory: ModelDirectory,
  ) {}

  /** In dollars, or undefined if the model's price is unknown. */
  async costOf(name: string, usage: Reply['usage']): Promise<number | undefined> {
    const tariff = this.tariffs.get(name) ?? this.findTariff(name);
    this.tariffs.set(name, tariff);
    return (await tariff)({ ...usage, cached: Math.min(usage.cached, usage.input) });
  }

  async isKnown(name: string): Promise<boolean> {
    return (await this.costOf(name, { input: 0, cached: 0, output: 0, reasoning: 0 })) !== undefined;
  }

  private async findTariff(name: string): Promise<Tariff> {
    if (this.config.isOffline) return () => 0;
    const price = this.config.file.models[name]?.price;
    if (price) {
      const { cachedInput = price.input } = price;
      return ({ input, cached, output }) =>
        ((input - cached) * price.input + cached * cachedInput + output * price.output) / MILLION;
    }
    // The list is large, and an API process may never need it.
    const { calcPrice } = await import('@pydantic/genai-prices');
    const address = this.directory.address(name);
    const model = address?.name ?? name;
    // Behind a gateway, the model's name has to do.
    const listed = calcPrice({}, model, { providerApiUrl: address?.baseUrl }) ?? calcPrice({}, model);
    if (!listed) return () => undefined;
    return ({ input, cached, output }) => {
      const usage = { input_tokens: input, cache_read_tokens: cached, output_tokens: output };
      return calcPrice(usage, model, { providerId: listed.provider.id })?.total_price;
    };
  }
}
