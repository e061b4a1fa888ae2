// The files on their way into knowledge bases. They are kept here and not in a page, so that they go on when it is left.
import { api } from '../api/client.js';
import { explain } from '../api/explain.js';
import { newKey } from '../api/new-key.js';
import type { KnowledgeDocument } from '../api/types.js';
import { watchUpload } from '../api/upload-progress.js';
import { held, type Slot, stored } from '../api/use-stored.js';

/** A base, or one tenant's part of it. */
export interface Shelf {
  base: string;
  tenant?: string;
}

export interface Place extends Shelf {
  /** The id of its document. */
  name: string;
}

export interface Upload extends Place {
  key: string;
  file: File;
  cancelled: AbortController;
  stage: 'queued' | 'asking' | 'sending';
  /** How much of it has been sent, from 0 to 1. */
  share: number;
  /** The document of its name. If it is queued with one, the user has agreed to lose that. */
  replaces?: KnowledgeDocument;
}

/** What went wrong with a file, or was left out of it. It stays until it is dismissed, or the file is chosen again. */
export interface Remark extends Place {
  tone: 'danger' | 'warning';
  text: string;
}

const NONE: never[] = [];

export const underWay = (): Slot<Upload[]> => held<Upload[]>('uploads', NONE);
export const remarks = (): Slot<Remark[]> => stored<Remark[]>('remarks on uploads', NONE);

let queue = Promise.resolve();

function change({ key }: Upload, changes: Partial<Upload>): void {
  underWay().change((all) => all.map((upload) => (upload.key === key ? { ...upload, ...changes } : upload)));
}

/** False once it has been called off, or its user has signed out. */
function isWanted({ key }: Upload): boolean {
  return underWay()
    .get()
    .some((upload) => upload.key === key);
}

function remarkOn(upload: Upload, tone: Remark['tone'], text: string): void {
  const { base, tenant, name } = upload;
  if (isWanted(upload)) remarks().change((all) => [...all, { base, tenant, name, tone, text }]);
}

async function store(upload: Upload): Promise<void> {
  const { base, tenant, name, file, cancelled } = upload;
  change(upload, { stage: 'sending' });
  watchUpload(file, (share) => change(upload, { share }));
  const { id, left_out } = await api.withSignal(cancelled.signal).files.upload(file);
  change(upload, { share: 1 });
  try {
    if (isWanted(upload)) await api.knowledge.put(base, name, { file_id: id }, { tenant });
  } finally {
    // The base has its own copy of the text. One that stays behind is listed among the account's files.
    await api.files.delete(id).catch(() => undefined);
  }
  if (left_out.length) remarkOn(upload, 'warning', `It was added without ${left_out.join('; ')}.`);
}

/** One that has to ask holds up no other, and nor does one that fails. */
async function take(upload: Upload): Promise<void> {
  if (!isWanted(upload)) return;
  try {
    const [replaces] = upload.replaces
      ? []
      : (await api.knowledge.list(upload.base, { id: upload.name, tenant: upload.tenant })).items;
    if (replaces) return change(upload, { stage: 'asking', replaces });
    if (isWanted(upload)) await store(upload);
  } catch (error) {
    remarkOn(upload, 'danger', explain(error as Error));
  }
  drop(upload);
}

export function enqueue(upload: Upload): void {
  change(upload, { stage: 'queued' });
  queue = queue.then(() => take(upload));
}

export function drop({ key, cancelled }: Upload): void {
  underWay().change((all) => all.filter((upload) => upload.key !== key));
  cancelled.abort();
}

export function dismiss({ base, tenant, name }: Place): void {
  remarks().change((all) =>
    all.filter((remark) => remark.base !== base || remark.tenant !== tenant || remark.name !== name),
  );
}

export function addFile(shelf: Shelf, file: File): void {
  // As a sync spells it, so that one file is one document.
  const place = { ...shelf, name: file.name.normalize('NFC') };
  const upload: Upload = { ...place, key: newKey(), file, cancelled: new AbortController(), stage: 'queued', share: 0 };
  dismiss(place);
  underWay().change((all) => [...all, upload]);
  enqueue(upload);
}

addEventListener('beforeunload', (event) => {
  if (
    underWay()
      .get()
      .some(({ stage }) => stage !== 'asking')
  )
    event.preventDefault();
});
