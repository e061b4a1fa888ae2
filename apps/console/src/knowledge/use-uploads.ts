import { useSyncExternalStore } from 'react';
import { useStored } from '../api/use-stored.js';
import { nameOf, type Remark, type Upload, uploads } from './uploads.js';

const NONE: Remark[] = [];

export interface Uploads {
  underWay: Upload[];
  /** Each stays until it is dismissed, or its file is chosen again. */
  remarks: Remark[];
  add: (base: string, files: File[]) => void;
  dismiss: (about: Pick<Remark, 'base' | 'name'>) => void;
}

/** Those of every base. */
export function useUploads(): Uploads {
  const underWay = useSyncExternalStore(uploads.subscribe, uploads.all);
  const [remarks, changeRemarks] = useStored('remarks on uploads', NONE);
  const dismiss: Uploads['dismiss'] = ({ base, name }) =>
    changeRemarks((before) => before.filter((remark) => remark.base !== base || remark.name !== name));
  const add: Uploads['add'] = (base, files) => {
    for (const file of files) {
      dismiss({ base, name: nameOf(file) });
      uploads.add(base, file, (remark) => changeRemarks((before) => [...before, remark]));
    }
  };
  return { underWay, remarks, add, dismiss };
}
