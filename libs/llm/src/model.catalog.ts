import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { ModelDirectory } from './model.directory.js';
import { OFFLINE } from './offline/offline.model.js';

const OPENAI_MAX_TOOLS = 128;
/** OpenAI's models behind another address, such as Azure's or a gateway's. Its open weights are served by anybody. */
const OPENAI_MODEL = /(^|\/)(gpt-\d|o\d)/i;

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
    this.ring = config.isOffline ? [OFFLINE] : [...new Set([this.defaultName, ...config.env.FALLBACK_MODELS])];
  }

  /** Those that a session may choose. The embedding model may be in the config file too, but can't chat. */
  names(): string[] {
    const named = Object.keys(this.config.file.models).filter((name) => name !== this.config.env.EMBEDDING_MODEL);
    return [...new Set([...this.ring, ...named])];
  }

  /** How many tools one request to this model may offer. Null means `CHAT_MODEL`. */
  maxTools(name: string | null): number {
    const address = this.directory.address(name ?? this.defaultName);
    return address && (address.isOpenAi || OPENAI_MODEL.test(address.name)) ? OPENAI_MAX_TOOLS : Infinity;
  }

  /** Once round the ring from `first`. A model outside the ring goes before it. */
  ringFrom(first: string | null | undefined): readonly string[] {
    // A session made before any model was configured may still name the offline one.
    if (!first || this.config.isOffline || (first === OFFLINE && !this.names().includes(first))) return this.ring;
    const at = this.ring.indexOf(first);
    return at < 0 ? [first, ...this.ring] : [...this.ring.slice(at), ...this.ring.slice(0, at)];
  }
}
