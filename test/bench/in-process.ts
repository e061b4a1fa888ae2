import type { Type } from '@nestjs/common';
import { loadConfig } from '#config';
import { type Service, startModules } from '#platform';
import type { Settings } from '../support/sandbox.js';

/** Starts one library in this process, to time what has no route of its own. */
export function startModule(module: Type, settings: Settings): Promise<Service> {
  return startModules(loadConfig({ ...settings, LOG_LEVEL: 'warn' }), [module]);
}
