import type { Command } from 'commander';
import { STORES_BIN } from './store-folder.js';

/** Ends a command that can't run on the embedded stores, and says how to get real ones. */
export function needStores(command: Command): void {
  if (STORES_BIN) return;
  command.error(`Set STORES_BIN to a folder with PostgreSQL, pgvector and Redis. To make one:
  micromamba create -p /tmp/stores -c conda-forge postgresql pgvector redis-server
  STORES_BIN=/tmp/stores/bin ${command.name()}`);
}
