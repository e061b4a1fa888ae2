import { ensureBuilt, ensureInstalled } from './ensure.js';

ensureInstalled();
ensureBuilt();
process.argv.splice(2, 0, 'start');
await import('../dist/apps/cli/src/main.js');
