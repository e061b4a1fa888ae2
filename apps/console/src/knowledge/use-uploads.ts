import { useRef, useState } from 'react';
import { api } from '../api/client.js';
import { explain } from '../api/explain.js';

interface Uploads {
  upload: (files: File[]) => void;
  /** The name of the file that is on its way. */
  current?: string;
  failures: Error[];
}

async function store(base: string, file: File): Promise<void> {
  const { id } = await api.files.upload(file);
  try {
    await api.knowledge.put(base, file.name, { title: file.name.replace(/(?<=.)\.\w+$/, ''), file_id: id });
  } finally {
    // The base has its own copy of the text.
    await api.files.delete(id);
  }
}

/** Adds files to a base, one after another. One that fails doesn't stop the rest. */
export function useUploads(base: string, onStored: () => Promise<void>): Uploads {
  const [current, setCurrent] = useState<string>();
  const [failures, setFailures] = useState<Error[]>([]);
  const queue = useRef(Promise.resolve());

  const take = async (file: File): Promise<void> => {
    setCurrent(file.name);
    await store(base, file).then(onStored, (cause: Error) =>
      setFailures((before) => [...before, new Error(`${file.name}: ${explain(cause)}`)]),
    );
    setCurrent(undefined);
  };
  const upload = (files: File[]): void => {
    setFailures([]);
    for (const file of files) queue.current = queue.current.then(() => take(file));
  };
  return { upload, current, failures };
}
