import { Module } from '@nestjs/common';
import { Embedder } from './embedder.js';
import { ModelCaller } from './model.caller.js';
import { ModelCatalog } from './model.catalog.js';
import { ModelDirectory } from './model.directory.js';
import { Prices } from './prices.js';

@Module({
  providers: [ModelDirectory, ModelCatalog, ModelCaller, Embedder, Prices],
  exports: [ModelCatalog, ModelCaller, Embedder, Prices],
})
export class LlmModule {}
