import { Injectable } from '@nestjs/common';
import { Config, isHeldModelName, type ModelChoice } from '#config';
import { ModelDirectory } from './model.directory.js';
import { OFFLINE } from './offline/offline.model.js';
import { isOpenAiModel } from './openai-models.js';

const OPENAI_MAX_TOOLS = 128;

/** Which models there are, and the order in which they are tried. */
@Injectable()
export class ModelCatalog {
  readonly defaultName: string;
  private readonly ring: string[];

  constructor(
    private readonly config: Config,
    private readonly directory: ModelDirectory,
  ) {
    this.defaultName = config.isOffline ? OFFLINE : config.env.CHAT_MODEL;
    const names = [...(config.hasChatModel ? [this.defaultName] : []), ...config.env.FALLBACK_MODELS];
    this.ring = config.isOffline ? [OFFLINE] : [...new Set(names)];
  }

  /** Those that a session may choose. The embedding model may be in the config file too, but can't chat. */
  names(): string[] {
    const named = Object.keys(this.config.file.models).filter(
      (name) => name !== this.config.env.EMBEDDING_MODEL && !isHeldModelName(name),
    );
    return [...new Set([...this.ring, ...named])];
  }

  /** How many tools one request to this model may offer. Null means `CHAT_MODEL`. */
  maxTools(name: string | null): number {
    const address = this.directory.address(name ?? this.defaultName);
    const modelId = address?.name ?? this.directory.sdkModel(name ?? this.defaultName)?.modelId ?? '';
    return isOpenAiModel(modelId, address?.baseUrl) ? OPENAI_MAX_TOOLS : Infinity;
  }

  /** The input tokens of one request: as the settings say, or fewer if the model's server is known to hold fewer. */
  contextTokens(choice: ModelChoice): number {
    const known = this.directory.model(choice.model ?? this.defaultName)?.contextTokens;
    return Math.min(this.config.settingsOf(choice).contextTokens, known ?? Infinity);
  }

  /** Once round the ring from `first`. A model outside the ring goes before it. */
  ringFrom(first: string | null | undefined): readonly string[] {
    if (!this.ring.length) return [first ?? this.defaultName];
    // A session made before any model was configured may still name the offline one.
    if (!first || this.config.isOffline || (first === OFFLINE && !this.names().includes(first))) return this.ring;
    const at = this.ring.indexOf(first);
    return at < 0 ? [first, ...this.ring] : [...this.ring.slice(at), ...this.ring.slice(0, at)];
  }
}
