import { createRequire } from 'node:module';

export const VERSION: string = (createRequire(import.meta.url)('agentcore/package.json') as { version: string })
  .version;
