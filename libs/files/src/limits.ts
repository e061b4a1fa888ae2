import { Refusal } from '#core';

export const MB = 1024 * 1024;
export const MAX_ATTACHMENTS = 10;

export const MAX_PAGES = 1000;
export const MAX_CHARACTERS = 2_000_000;
export const MAX_CELLS = 2_000_000;
export const MAX_UNPACKED_MB = 50;
export const READING_SECONDS = 30;
export const READING_MEMORY_MB = 768;

export function fileTooLarge(maxMb: number): Refusal {
  return new Refusal('too_large', 'file_too_large', `A file may be at most ${maxMb} MB (MAX_FILE_MB).`);
}
