import { randomUUID } from 'node:crypto';
import { madeFile, type ToolFile, type ToolFiles } from '#files';

/** A conversation's files, where nothing is stored. */
export class FilesInMemory implements ToolFiles {
  private readonly kept = new Map<string, { file: ToolFile; bytes: Buffer }>();

  constructor(private readonly maxMb: number) {}

  readonly list = (): Promise<ToolFile[]> => Promise.resolve([...this.kept.values()].map(({ file }) => file));

  readonly read = (id: string): Promise<Buffer> => {
    const bytes = this.kept.get(id)?.bytes;
    return bytes ? Promise.resolve(bytes) : Promise.reject(new Error('This conversation has no such file.'));
  };

  readonly text = async (id: string): Promise<string> => (await this.read(id)).toString();

  readonly create: ToolFiles['create'] = (name, content) =>
    Promise.resolve().then(() => {
      const { bytes, ...described } = madeFile(name, content, this.maxMb);
      const file = { id: randomUUID(), ...described, size: bytes.length };
      this.kept.set(file.id, { file, bytes });
      return file;
    });
}
