import { Refusal } from '#errors';

export type Cause = 'encrypted' | 'scanned' | 'empty' | 'damaged' | 'too_large';

/** Why a document has no text to give. The message completes "… can't be read: ". */
export class Unreadable extends Error {
  constructor(
    override readonly cause: Cause,
    message: string,
  ) {
    super(message);
  }

  static encrypted(): Unreadable {
    return new Unreadable('encrypted', 'it is encrypted. Save a copy without the password');
  }

  static scanned(): Unreadable {
    return new Unreadable('scanned', 'it is scanned, with pictures and no text. Send its pages as images');
  }

  static tooLarge(excess: string): Unreadable {
    return new Unreadable('too_large', `it is too large: ${excess}`);
  }

  toRefusal(name: string): Refusal {
    const message = `${JSON.stringify(name)} can't be read: ${this.message}.`;
    return new Refusal('invalid', 'unreadable_file', message, { cause: this.cause });
  }
}
