import { loadProjectConfig } from '#config';
import { runService } from '#platform';
import { printBanner } from './banner.js';
import { startAll } from './start-all.js';

export async function start(): Promise<void> {
  const config = await loadProjectConfig();
  const { url } = await runService(startAll(config));
  printBanner(config, url);
}
