// Making a database takes PGlite seconds, so a first start unpacks this one.
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const kept = `.cache/empty-database-${dependencies['@electric-sql/pglite']}.tar.gz`;

if (!existsSync(kept)) {
  const database = await PGlite.create();
  await database.exec('CHECKPOINT');
  const dump = await database.dumpDataDir('gzip');
  await database.close();
  mkdirSync('.cache', { recursive: true });
  writeFileSync(`${kept}.new`, Buffer.from(await dump.arrayBuffer()));
  renameSync(`${kept}.new`, kept);
}
cpSync(kept, 'dist/empty-database.tar.gz');
