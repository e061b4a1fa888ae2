import { Refusal } from '#core';

export type Cause = 'encrypted' | 'scanned' | 'empty' | 'damaged' | 'encoding' | 'too_large';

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

  static empty(leftOut: string[] = []): Unreadable {
    const but = leftOut.length ? ` but for ${leftOut[0]?.slice(0, 200)}` : '';
    return new Unreadable('empty', `it is empty, with no text in it${but}`);
  }

  static damaged(): Unreadable {
    return new Unreadable('damaged', 'it is damaged, or is not what its name says');
  }

  static encoding(): Unreadable {
    const cure = 'Save it as UTF-8 (in Excel, as "CSV UTF-8"), or send its charset with its type';
    return new Unreadable('encoding', `its encoding is not UTF-8, or not the one that it declares. ${cure}`);
  }

  static tooLarge(excess: string): Unreadable {
    return new Unreadable('too_large', `it is too large: ${excess}`);
  }

  toRefusal(name: string): Refusal {
    const message = `${JSON.stringify(name)} can't be read: ${this.message}.`;
    return new Refusal('invalid', 'unreadable_file', message, { cause: this.cause });
  }
}

export function isTooLarge(error: unknown): boolean {
  return error instanceof Refusal && (error.details as { cause?: Cause } | undefined)?.cause === 'too_large';
}
