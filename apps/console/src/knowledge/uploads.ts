// The files on their way into knowledge bases. They are kept here and not in a page, so that they go on when it is left.
import { api } from '../api/client.js';
import { explain } from '../api/explain.js';
import { token } from '../api/token.js';
import type { KnowledgeDocument } from '../api/types.js';

/** What went wrong with a file, or was left out of it. */
export interface Remark {
  base: string;
  name: string;
  tone: 'danger' | 'warning';
  text: string;
}

export interface Upload {
  key: number;
  accountId?: string;
  base: string;
  /** The id of its document. */
  name: string;
  file: File;
  onRemark: (remark: Remark) => void;
  stage: 'queued' | 'asking' | 'sending';
  /** How much of it has been sent, from 0 to 1. */
  share: number;
  /** The document of its name. Once the user has been asked, they have agreed to lose it. */
  replaces?: KnowledgeDocument;
}

let all: Upload[] = [];
let lastKey = 0;
let queue = Promise.resolve();
const listeners = new Set<() => void>();

function setAll(uploads: Upload[]): void {
  all = uploads;
  for (const listener of listeners) listener();
}

function change({ key }: Upload, changes: Partial<Upload>): void {
  setAll(all.map((upload) => (upload.key === key ? { ...upload, ...changes } : upload)));
}

function isWanted({ key }: Upload): boolean {
  return all.some((upload) => upload.key === key);
}

function drop({ key }: Upload): void {
  setAll(all.filter((upload) => upload.key !== key));
}

async function store(upload: Upload): Promise<void> {
  const { base, name, file, onRemark } = upload;
  change(upload, { stage: 'sending' });
  const { id, left_out } = await api.files.upload(file);
  try {
    await api.knowledge.put(base, name, { file_id: id });
  } finally {
    // The base has its own copy of the text. One that stays behind is listed among the account's files.
    await api.files.delete(id).catch(() => undefined);
  }
  if (left_out.length) onRemark({ base, name, tone: 'warning', text: `It was added without ${left_out.join('; ')}.` });
}

/** One that has to ask holds up no other, and nor does one that fails. */
async function take(upload: Upload): Promise<void> {
  const { base, name, onRemark } = upload;
  if (!isWanted(upload)) return;
  try {
    const [replaces] = upload.replaces ? [] : (await api.knowledge.list(base, { id: name })).items;
    if (replaces) return change(upload, { stage: 'asking', replaces });
    if (isWanted(upload)) await store(upload);
  } catch (error) {
    onRemark({ base, name, tone: 'danger', text: explain(error as Error) });
  }
  drop(upload);
}

function enqueue(upload: Upload): void {
  change(upload, { stage: 'queued' });
  queue = queue.then(() => take(upload));
}

/** As a sync spells it, so that one file is one document. */
export function nameOf(file: File): string {
  return file.name.normalize('NFC');
}

export const uploads = {
  all: (): Upload[] => all,

  subscribe: (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },

  add: (base: string, file: File, onRemark: Upload['onRemark']): void => {
    const origin = { key: ++lastKey, accountId: token.accountId(), base, name: nameOf(file), file, onRemark };
    const upload: Upload = { ...origin, stage: 'queued', share: 0 };
    setAll([...all, upload]);
    enqueue(upload);
  },

  replace: enqueue,
  drop,
};

token.subscribe(() => setAll(all.filter(({ accountId }) => accountId === token.accountId())));
addEventListener('beforeunload', (event) => {
  if (all.some(({ stage }) => stage !== 'asking')) event.preventDefault();
});
