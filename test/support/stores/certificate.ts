import { join } from 'node:path';
import { StoreFolder } from './store-folder.js';

/** A self-signed certificate for `localhost`, with a key that a store may read. */
export class Certificate {
  private readonly folder = new StoreFolder();
  readonly file = join(this.folder.path, 'certificate.pem');
  readonly keyFile = join(this.folder.path, 'key.pem');

  async make(): Promise<this> {
    const flags = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    const openssl = this.folder.spawn('openssl', [...flags.split(' '), '-out', this.file, '-keyout', this.keyFile]);
    if ((await openssl.exited()).code !== 0) throw new Error(`openssl failed:\n${openssl.output}`);
    return this;
  }

  remove(): void {
    this.folder.remove();
  }
}
