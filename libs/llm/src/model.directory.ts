import { Injectable } from '@nestjs/common';
import { Config, type ModelConfig } from '#config';
import { Outbound } from '#outbound';
import { Log } from '#telemetry';
import { ChatModel } from './chat/chat.model.js';
import { Endpoint } from './http/endpoint.js';
import type { Model } from './model.port.js';
import { OfflineModel } from './offline/offline.model.js';
import { ResponsesModel } from './responses/responses.model.js';

const OPENAI_URL = 'https://api.openai.com/v1';

export interface Address {
  /** The name that the provider knows the model by. */
  name: string;
  baseUrl: string;
  endpoint: Endpoint;
  style: 'chat' | 'responses';
  isOpenAi: boolean;
}

/** Turns a name from the settings or a session into the model behind it. */
@Injectable()
export class ModelDirectory {
  private readonly endpoints = new Map<string, Endpoint>();
  private readonly models = new Map<string, Model>();
  private readonly offline = new OfflineModel();

  constructor(
    private readonly config: Config,
    private readonly outbound: Outbound,
    private readonly log: Log,
  ) {}

  model(name: string): Model | undefined {
    if (this.config.isOffline) return this.offline;
    let model = this.models.get(name);
    if (!model) {
      const address = this.address(name);
      if (!address) return undefined;
      model = new (address.style === 'chat' ? ChatModel : ResponsesModel)(address.name, address.endpoint, this.log);
      this.models.set(name, model);
    }
    return model;
  }

  /** Undefined if no provider is set up for the name: a prompt must not go to OpenAI by default. */
  address(name: string): Address | undefined {
    const { env, file, hasDefaultProvider } = this.config;
    const own: ModelConfig = (Object.hasOwn(file.models, name) && file.models[name]) || {};
    if (!own.baseUrl && !own.apiKey && !hasDefaultProvider) return undefined;

    // A model with its own server inherits nothing from the OPENAI_* provider, least of all the key.
    const inherited = own.baseUrl ? undefined : env;
    const baseUrl = own.baseUrl ?? env.OPENAI_BASE_URL ?? OPENAI_URL;
    const isOpenAi = /(^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname);
    return {
      name: own.model ?? name,
      baseUrl,
      endpoint: this.endpoint(baseUrl, own.apiKey ?? inherited?.OPENAI_API_KEY),
      style: own.style ?? inherited?.OPENAI_API_STYLE ?? (isOpenAi ? 'responses' : 'chat'),
      isOpenAi,
    };
  }

  private endpoint(baseUrl: string, apiKey: string | undefined): Endpoint {
    const key = `${baseUrl}\n${apiKey ?? ''}`;
    const endpoint =
      this.endpoints.get(key) ?? new Endpoint(baseUrl, apiKey, this.config.env.LLM_IDLE_TIMEOUT, this.outbound);
    this.endpoints.set(key, endpoint);
    return endpoint;
  }
}
