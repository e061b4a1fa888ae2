import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { ModelDirectory } from './model.directory.js';
import type { Usage } from './model.types.js';
import { NO_USAGE } from './usage.js';

const MILLION = 1_000_000;

type Tariff = (usage: Usage) => number | undefined;

/** What replies cost, by the config's `price` or else by a price list that ships with the server. */
@Injectable()
export class Prices {
  private readonly tariffs = new Map<string, Promise<Tariff>>();

  constructor(
    private readonly config: Config,
    private readonly directory: ModelDirectory,
  ) {}

  /** In dollars, or undefined if the model's price is unknown. */
  async costOf(name: string, usage: Usage): Promise<number | undefined> {
    const tariff = this.tariffs.get(name) ?? this.findTariff(name);
    this.tariffs.set(name, tariff);
    const cached = Math.min(usage.cached, usage.input);
    return (await tariff)({ ...usage, cached, cacheWrite: Math.min(usage.cacheWrite, usage.input - cached) });
  }

  async isKnown(name: string): Promise<boolean> {
    return (await this.costOf(name, NO_USAGE)) !== undefined;
  }

  private async findTariff(name: string): Promise<Tariff> {
    if (this.config.isOffline) return () => 0;
    const price = this.config.modelEntry(name)?.price;
    if (!price) return this.findListedTariff(name);
    const { cachedInput = price.input, cacheWriteInput = price.input } = price;
    return ({ input, cached, cacheWrite, output }) => {
      const forInput =
        (input - cached - cacheWrite) * price.input + cached * cachedInput + cacheWrite * cacheWriteInput;
      return (forInput + output * price.output) / MILLION;
    };
  }

  private async findListedTariff(name: string): Promise<Tariff> {
    // The list is large, and an API process may never need it.
    const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
    const [address, sdkModel] = [this.directory.address(name), this.directory.sdkModel(name)];
    // Gemini's own names have this prefix.
    const model = (address?.name ?? sdkModel?.modelId ?? name).replace(/^models\//, '');
    const provider = findProvider({ providerApiUrl: address?.baseUrl, providerId: sdkModel?.provider.split('.')[0] });
    const atProvider = provider && calcPrice({}, model, { providerId: provider.id });
    // Behind a gateway, the model's name has to do. But `name:tag` is a local server's, where the weights cost nothing.
    const listed = atProvider ?? (model.includes(':') ? undefined : calcPrice({}, model));
    if (!listed) return () => undefined;
    return ({ input, cached, cacheWrite, output }) => {
      const usage = {
        input_tokens: input,
        cache_read_tokens: cached,
        cache_write_tokens: cacheWrite,
        output_tokens: output,
      };
      return calcPrice(usage, model, { providerId: listed.provider.id })?.total_price;
    };
  }
}
