import fs from 'node:fs';
import { PGlite, type PGliteOptions } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';

type ModuleOptions = Parameters<NodeFS['init']>[1];

interface Emscripten {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/** Emscripten's own file system takes an fsync, and does nothing. */
class SyncingFS extends NodeFS {
  override async init(database: PGlite, given: ModuleOptions): Promise<{ emscriptenOpts: ModuleOptions }> {
    const { emscriptenOpts } = await super.init(database, given);
    const addSync = (module: unknown): void => {
      (module as Emscripten).NODEFS.stream_ops.fsync = ({ nfd }): number => {
        // A folder has no descriptor.
        if (nfd !== undefined) fs.fsyncSync(nfd);
        return 0;
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addSync] } };
  }
}

/** Keeps a database in `folder`, with each commit synced to disk. */
export function syncedStorage(folder: string): PGliteOptions {
  // The default method is fdatasync, which Emscripten passes on to no file system.
  const syncing = ['-c', 'fsync=on', '-c', 'wal_sync_method=fsync'];
  return {
    fs: new SyncingFS(folder),
    startParams: [...PGlite.defaultStartParams.filter((word) => word !== '-F'), ...syncing],
  };
}
