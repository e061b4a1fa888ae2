import { existsSync, type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';

const SETTLE_MS = 100;
const SOURCE_FILE = /\.([cm]?[jt]sx?|json|md|txt|ya?ml)$/;

/** Watches files by their folders: an editor that saves by renaming would end a watch on the file itself. */
export class FileWatcher {
  /** Whether any source file in those folders counts. */
  watchesNewFiles = false;
  private readonly files = new Set<string>();
  private readonly folders = new Map<string, FSWatcher>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly onEdit: () => void) {}

  add(files: string[]): void {
    for (const file of files) {
      this.files.add(file);
      const folder = dirname(file);
      if (!existsSync(folder)) this.add([folder]);
      else this.watchFolder(folder);
    }
  }

  close(): void {
    clearTimeout(this.timer);
    for (const watcher of this.folders.values()) watcher.close();
  }

  /** Anew each time, since the folder may have been deleted and made again, as by a checkout. */
  private watchFolder(folder: string): void {
    const earlier = this.folders.get(folder);
    const watcher = watch(folder, (_, name) => this.notice(join(folder, name ?? '')));
    this.folders.set(
      folder,
      watcher.on('error', () => watcher.close()),
    );
    earlier?.close();
  }

  private notice(path: string): void {
    if (!this.files.has(path) && !(this.watchesNewFiles && SOURCE_FILE.test(path))) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.onEdit, SETTLE_MS);
  }
}
