import 'reflect-metadata';
import type { INestApplicationContext, Provider } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Agent } from '#agent';
import { type Config, ConfigModule } from '#config';
import { Opening, Runner, RunTools } from '#engine';
import { KnowledgeSearch } from '#knowledge';
import {
  Embedder,
  type JsonSchema,
  type Model,
  ModelCaller,
  ModelCatalog,
  ModelDirectory,
  type ModelRequest,
  Prices,
} from '#llm';
import { Embeddings, Memories, MemorySearch } from '#memory';
import { Outbound } from '#outbound';
import { StopBudget, withOwnNest } from '#platform';
import { Provenance } from '#provenance';
import { Meters } from '#runs';
import { Agents } from '#sessions';
import { Log, TelemetryModule } from '#telemetry';
import {
  BasicTools,
  compileSchema,
  ConnectedCalls,
  FixedTools,
  MemoryTools,
  SchemaChecker,
  Scripts,
  SummaryTools,
  ToolRegistry,
  ToolSearch,
  WebTools,
} from '#tools';

export interface Models {
  /** Answers in the place of every configured model. */
  scripted?: Model;
  onRequest: (model: string, request: ModelRequest) => void;
}

const LOOP = [
  Agent,
  Agents,
  Opening,
  Runner,
  RunTools,
  Scripts,
  ToolSearch,
  Provenance,
  ModelCaller,
  ModelCatalog,
  Prices,
  StopBudget,
  FixedTools,
  ToolRegistry,
];
const BUILT_IN_TOOLS = [BasicTools, MemoryTools, SummaryTools, WebTools];

const nothing = (): Promise<void> => Promise.resolve();
const findsNothing = { search: (): Promise<never[]> => Promise.resolve([]) };

/** What would need a store or a process of its own. */
const WITHOUT_STORES: Provider[] = [
  { provide: KnowledgeSearch, useValue: findsNothing },
  { provide: Embedder, useValue: { model: null } },
  { provide: Embeddings, useValue: { tryEmbedQuery: nothing } },
  { provide: MemorySearch, useValue: findsNothing },
  { provide: Memories, useValue: { add: nothing } },
  {
    provide: ConnectedCalls,
    useValue: {
      use: (_: string, __: unknown, work: (token: string, hide: StringConstructor) => unknown) =>
        work('test-token', String),
    },
  },
  { provide: Meters, useValue: { ofRun: () => nothing } },
  {
    provide: SchemaChecker,
    useValue: {
      findProblem: (_: unknown, schema: JsonSchema, value: unknown, name: string) =>
        Promise.resolve(compileSchema(schema, name)(value)),
    },
  },
];

/** Gives `work` the real loop, models and tools, and then closes all that they opened. */
export async function withServices<T>(
  config: Config,
  models: Models,
  work: (app: INestApplicationContext) => Promise<T>,
): Promise<T> {
  const directory: Provider = {
    provide: ModelDirectory,
    inject: [Outbound, Log],
    useFactory: (outbound: Outbound, log: Log) => new WatchedDirectory(models, config, outbound, log),
  };
  const root = {
    module: class TestModule {},
    imports: [ConfigModule.with(config), TelemetryModule, DiscoveryModule],
    providers: [...LOOP, ...BUILT_IN_TOOLS, ...WITHOUT_STORES, directory],
  };
  const app = await withOwnNest((factory) => factory.createApplicationContext(root, { abortOnError: false }));
  try {
    return await work(app);
  } finally {
    await app.close();
    await app.get(Outbound).close();
  }
}

class WatchedDirectory extends ModelDirectory {
  constructor(
    private readonly watched: Models,
    ...services: ConstructorParameters<typeof ModelDirectory>
  ) {
    super(...services);
  }

  override model(name: string): Model | undefined {
    const model = this.watched.scripted ?? super.model(name);
    return (
      model && {
        name: model.name,
        contextTokens: model.contextTokens,
        write: (attempt, draft) => {
          this.watched.onRequest(name, attempt.request);
          return model.write(attempt, draft);
        },
      }
    );
  }
}
