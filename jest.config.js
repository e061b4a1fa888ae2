import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';

// By name, since some packages have `#` imports of their own.
const libraries = readdirSync(new URL('libs', import.meta.url)).join('|');

const swc = {
  jsc: {
    target: 'es2023',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
  },
};

export default {
  roots: ['apps', 'libs', 'test'],
  testMatch: ['**/*.spec.ts'],
  testTimeout: 60_000,
  // Jest would leave one core idle. Each worker holds a server and a database, hence the cap.
  maxWorkers: Math.min(availableParallelism(), 4),
  // Node never frees the modules of a finished test file, and a large heap slows the next, so workers are replaced.
  workerIdleMemoryLimit: '400MB',
  globalSetup: './test/support/global-setup.js',
  globalTeardown: './test/support/global-teardown.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', swc] },
  moduleNameMapper: {
    [`^#(${libraries})$`]: '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
