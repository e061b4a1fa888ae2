import { type DynamicModule, Module } from '@nestjs/common';
import { Outbound, type Proxies } from '#outbound';
import type { AgentDefinition } from './agents.js';
import type { ConfigFile } from './config-schema.js';
import type { Env, ReasoningEffort } from './env.js';
import type { KeyPath } from './json-document.js';
import type { ModelChoice, ModelConfig } from './models.js';
import type { ModelSettings } from './model-settings.js';
import { Redaction } from './redaction.js';
import { blankerOf } from './secrets.js';
import type { Workflow } from './workflow.types.js';

export type FullSettings = ModelSettings & { reasoning: ReasoningEffort; contextTokens: number };

/** The settings and the config file, checked once at the start. */
export class Config {
  readonly redaction: Redaction;
  /** Blanks every configured secret. For text from outside that is about to be logged or stored. */
  readonly withoutSecrets: (text: string) => string;

  constructor(
    readonly env: Env,
    readonly file: ConfigFile,
    readonly proxies: Proxies,
    secrets: (string | undefined)[],
    /** Where a key of the config file stands, as the start of an error message. */
    readonly placeOf: (keys: KeyPath) => string = () => 'CONFIG_FILE',
    readonly agents: ReadonlyMap<string, AgentDefinition> = new Map(),
    /** Whether the server runs inside somebody else's, whose settings it shares. */
    readonly hasHost: boolean = false,
  ) {
    this.redaction = new Redaction(file.redact, env.TOOL_TIMEOUT);
    this.withoutSecrets = blankerOf(secrets);
  }

  get isProduction(): boolean {
    return this.env.NODE_ENV === 'production';
  }

  /** Whether the `OPENAI_*` provider is set up. */
  get hasDefaultProvider(): boolean {
    return Boolean(this.env.OPENAI_API_KEY ?? this.env.OPENAI_BASE_URL);
  }

  /** Where every agent has a model of its own, there need be no `CHAT_MODEL`. */
  get hasChatModel(): boolean {
    return this.hasDefaultProvider || this.modelEntry(this.env.CHAT_MODEL) !== undefined;
  }

  /** Whether no model at all is configured, so that the offline model answers. */
  get isOffline(): boolean {
    return !this.hasDefaultProvider && Object.keys(this.file.models).length === 0;
  }

  get extractsMemories(): boolean {
    return this.env.MEMORY_EXTRACTION && !this.isOffline;
  }

  /** What `models` says of a name. */
  modelEntry(name: string): ModelConfig | undefined {
    return Object.hasOwn(this.file.models, name) ? this.file.models[name] : undefined;
  }

  workflow(name: string | undefined): Workflow | undefined {
    return this.file.workflows.find((workflow) => workflow.name === name);
  }

  /** An agent's settings over its model's, and those over the server's. */
  settingsOf({ model, settings }: ModelChoice): FullSettings {
    const { CHAT_MODEL, REASONING_EFFORT, CONTEXT_TOKENS } = this.env;
    const layers = [this.modelEntry(model ?? CHAT_MODEL)?.settings, settings];
    const given = layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, value]) => value !== undefined);
    return { reasoning: REASONING_EFFORT, contextTokens: CONTEXT_TOKENS, ...Object.fromEntries(given) };
  }

  /** The model for the titles, summaries and extraction of an agent's session, or of a plain one. */
  utilityModelOf({ agent, model }: { agent?: string | null; model?: string | null }): string {
    const definition = this.agents.get(agent ?? '');
    const ofPlainSessions = (!this.hasChatModel && model) || this.env.CHAT_MODEL;
    return definition?.utilityModel ?? this.env.UTILITY_MODEL ?? definition?.model ?? ofPlainSessions;
  }
}

@Module({})
export class ConfigModule {
  static with(config: Config): DynamicModule {
    return {
      module: ConfigModule,
      global: true,
      providers: [
        { provide: Config, useValue: config },
        { provide: Outbound, useFactory: (): Outbound => new Outbound(config.proxies) },
      ],
      exports: [Config, Outbound],
    };
  }
}
