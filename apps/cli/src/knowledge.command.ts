import { statSync } from 'node:fs';
import { isEndUserId } from '#auth';
import { loadProjectConfig } from '#config';
import { StartError } from '#core';
import { DocumentReader } from '#files';
import { Bases, Documents, FolderSync } from '#knowledge';
import { printable } from './chat/printable.js';
import { withDatabase } from './with-modules.js';

export async function sync(
  base: string,
  folder: string,
  { force, tenant }: { force?: boolean; tenant?: string },
): Promise<void> {
  const config = await loadProjectConfig();
  const bases = Object.keys(config.file.knowledge);
  if (!bases.includes(base)) {
    throw new StartError(`The config's "knowledge" has no base "${base}". It has ${bases.join(', ') || 'none'}.`);
  }
  const { perTenant = false } = config.file.knowledge[base]!;
  if (perTenant && !isEndUserId(tenant ?? ''))
    throw new StartError(`${base} is perTenant, so give --tenant a tenant's id.`);
  if (!perTenant && tenant !== undefined) throw new StartError(`--tenant needs "perTenant": true on the base ${base}.`);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new StartError(`${folder} is not a folder.`);

  const onSkip = (id: string, reason: string, isDamaged: boolean): void => {
    console.error(printable(`Skipped ${id}: ${reason}`));
    if (isDamaged) process.exitCode = 1;
  };
  const onLeftOut = (id: string, parts: string[]): void =>
    console.error(printable(`Left out of ${id}: ${parts.join('; ')}.`));
  const onDelete = (id: string): void => console.log(printable(`Deleted ${id}`));
  const providers = [Bases, DocumentReader, Documents, FolderSync];
  const report = await withDatabase(config, { providers }, (app) =>
    app.get(FolderSync).sync({ name: base, tenant }, folder, { force, onSkip, onLeftOut, onDelete }),
  );
  const counts = Object.entries(report).map(([outcome, count]) => `${count} ${outcome}`);
  console.log(`${base}: ${counts.join(', ')}.`);
}
