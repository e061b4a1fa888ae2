export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
export const TOO_LARGE = `it sent a message of over ${MAX_MESSAGE_BYTES} bytes`;

/** For connecting and reading the whole list of tools. */
export const CONNECT_SECONDS = 30;
export const MAX_PAGES = 1000;
