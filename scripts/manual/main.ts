// Writes the reference, and copies the examples into the pages that quote them. `test/manual` fails if that is due.
import { writeFileSync } from 'node:fs';
import { stalePages } from './pages.js';

for (const [path, text] of await stalePages()) {
  writeFileSync(path, text);
  console.log(`Wrote ${path}`);
}
