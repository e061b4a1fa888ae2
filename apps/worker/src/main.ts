import { exitOnError } from '#core';
import { runAlone } from '#platform';
import { startWorker } from './start-worker.js';

await runAlone(startWorker).catch(exitOnError);
