import { exitOnError } from '#core';
import { runAlone } from '#platform';
import { startApi } from './start-api.js';

await runAlone(startApi).catch(exitOnError);
