import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { ConnectionsModule } from '#auth';
import { KnowledgeModule } from '#knowledge';
import { LlmModule } from '#llm';
import { MemoryModule } from '#memory';
import { MetersModule } from '#runs';
import { BasicTools } from './builtin/basic.tools.js';
import { MemoryTools } from './builtin/memory.tools.js';
import { SummaryTools } from './builtin/summary.tools.js';
import { WebTools } from './builtin/web.tools.js';
import { ConnectedCalls } from './connected-calls.js';
import { FixedTools } from './fixed-tools.js';
import { SchemaChecker } from './schema-checker.js';
import { Scripts } from './scripts/scripts.js';
import { ToolSearch } from './search/tool-search.js';
import { ToolRegistry } from './tool-registry.js';

@Module({
  imports: [ConnectionsModule, DiscoveryModule, KnowledgeModule, LlmModule, MemoryModule, MetersModule],
  providers: [
    ConnectedCalls,
    FixedTools,
    ToolRegistry,
    SchemaChecker,
    Scripts,
    ToolSearch,
    BasicTools,
    MemoryTools,
    SummaryTools,
    WebTools,
  ],
  exports: [ConnectedCalls, ToolRegistry, SchemaChecker, Scripts, ToolSearch],
})
export class ToolsModule {}
