import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath =
    process.env.CHROMIUM_BIN ?? NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath)
    throw new Error('These tests need Chromium. Put it on PATH, or set CHROMIUM_BIN to the program.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
