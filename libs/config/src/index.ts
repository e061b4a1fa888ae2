export { Config, ConfigModule } from './config.js';
export type { ConfigFile, HttpToolConfig, ModelConfig } from './config-file.js';
export type { Env, Variables } from './env.js';
export { loadConfig } from './load-config.js';
export { VERSION } from './version.js';
