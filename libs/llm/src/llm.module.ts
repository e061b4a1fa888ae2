import { Module } from '@nestjs/common';
import { Embedder } from './embedder.js';
import { ModelCaller } from './model.caller.js';
import { ModelCatalog } from './model.catalog.js';
import { ModelDirectory } from './model.directory.js';

@Module({
  providers: [ModelDirectory, ModelCatalog, ModelCaller, Embedder],
  exports: [ModelCatalog, ModelCaller, Embedder],
})
export class LlmModule {}
