import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Config, isHeldModelName, isSdkModel, type ModelConfig, type SdkLanguageModel } from '#config';
import { Outbound } from '#outbound';
import { Log } from '#telemetry';
import { SdkModel } from './ai-sdk/sdk.model.js';
import { ChatModel } from './chat/chat.model.js';
import type { Connection } from './http/connection.js';
import { Endpoint } from './http/endpoint.js';
import type { Model } from './model.port.js';
import { OfflineModel } from './offline/offline.model.js';
import { isOpenAiHost, OPENAI_URL } from './openai-models.js';
import { ResponsesModel } from './responses/responses.model.js';

const ANTHROPIC_URL = 'https://api.anthropic.com/v1';

type Style = NonNullable<ModelConfig['style']>;

export interface Address extends Connection {
  /** The name that the provider knows the model by. */
  name: string;
  style: Style;
}

/** Turns a name from the settings or a session into the model behind it. */
@Injectable()
export class ModelDirectory implements OnModuleInit {
  private readonly models = new Map<string, Model>();
  private readonly offline = new OfflineModel();
  private anthropic?: typeof import('./ai-sdk/anthropic.js');

  constructor(
    private readonly config: Config,
    private readonly outbound: Outbound,
    private readonly log: Log,
  ) {}

  /** Anthropic's package is loaded only if some model speaks its API. */
  async onModuleInit(): Promise<void> {
    const anyOtherName = '';
    const names = [anyOtherName, ...Object.keys(this.config.file.models)];
    if (names.some((name) => this.address(name)?.style === 'anthropic'))
      this.anthropic = await import('./ai-sdk/anthropic.js');
  }

  model(name: string): Model | undefined {
    if (this.config.isOffline) return this.offline;
    const model = this.models.get(name) ?? this.create(name);
    if (model) this.models.set(name, model);
    return model;
  }

  /** Set if the config gives this name a model of the AI SDK. */
  sdkModel(name: string): SdkLanguageModel | undefined {
    const model = this.config.modelEntry(name)?.model;
    return isSdkModel(model) ? model : undefined;
  }

  /** Undefined for a model of the AI SDK, and if no provider is set up for the name: a prompt must not go to OpenAI by default. */
  address(name: string): Address | undefined {
    const { env, hasDefaultProvider } = this.config;
    const { model = name, headers, extraBody, ...own } = this.config.modelEntry(name) ?? {};
    if (isSdkModel(model) || isHeldModelName(name)) return undefined;
    if (!own.baseUrl && !own.apiKey && !hasDefaultProvider) return undefined;

    // A model with its own server inherits nothing from the OPENAI_* provider, least of all the key.
    const inherited = own.baseUrl ? undefined : env;
    const style = own.style ?? inherited?.OPENAI_API_STYLE;
    const baseUrl = own.baseUrl ?? env.OPENAI_BASE_URL ?? (style === 'anthropic' ? ANTHROPIC_URL : OPENAI_URL);
    // Nor does one whose style alone sends it to another company.
    const isElsewhere = !env.OPENAI_BASE_URL && (style === 'anthropic') !== (env.OPENAI_API_STYLE === 'anthropic');
    const apiKey = own.apiKey ?? (isElsewhere ? undefined : inherited?.OPENAI_API_KEY);
    return { name: model, baseUrl, apiKey, headers, extraBody, style: style ?? usualStyleAt(baseUrl) };
  }

  endpointAt(connection: Connection): Endpoint {
    return new Endpoint(connection, this.config.env.LLM_IDLE_TIMEOUT, this.outbound);
  }

  private create(name: string): Model | undefined {
    const terms = { headers: this.config.modelEntry(name)?.headers, idleSeconds: this.config.env.LLM_IDLE_TIMEOUT };
    const sdkModel = this.sdkModel(name);
    if (sdkModel) return new SdkModel(sdkModel, { ...terms, place: sdkModel.provider, isKeyKnown: false }, this.log);
    const address = this.address(name);
    if (!address) return undefined;
    if (address.style !== 'anthropic')
      return new (address.style === 'chat' ? ChatModel : ResponsesModel)(
        address.name,
        this.endpointAt(address),
        this.log,
      );
    const claude = this.anthropic!.anthropicModel(address.name, address, this.outbound);
    return new SdkModel(claude, { ...terms, place: address.baseUrl, isKeyKnown: true }, this.log);
  }
}

function usualStyleAt(baseUrl: string): Style {
  if (new URL(baseUrl).hostname === new URL(ANTHROPIC_URL).hostname) return 'anthropic';
  return isOpenAiHost(baseUrl) ? 'responses' : 'chat';
}
