import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function launchChromium(): Promise<Browser> {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = CHROMIUM_PATH || onPath.find(existsSync);
  if (!executablePath) throw new Error('Chromium is needed: put it on PATH, or name it in CHROMIUM_PATH.');
  return chromium.launch({ executablePath });
}
