import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
/** Each of these starts a renderer that no test looks at. Together they take a third of the browser's time. */
const UNSEEN = [
  'InitialWebUI',
  'WebUIReloadButton',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  'SpareRendererForSitePerProcess',
];
/** Our list replaces Playwright's, so it repeats what calls other hosts or upsets a navigation. */
const AS_PLAYWRIGHT = [
  'AimEnabled',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  'AvoidCorsURLLoaderRestartOnRedirect',
];

export function launchChromium(): Promise<Browser> {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = CHROMIUM_PATH || onPath.find(existsSync);
  if (!executablePath) throw new Error('Chromium is needed: put it on PATH, or name it in CHROMIUM_PATH.');
  return chromium.launch({
    executablePath,
    // Without a graphics card, Chromium would emulate one.
    args: ['--disable-gpu', `--disable-features=${[...UNSEEN, ...AS_PLAYWRIGHT].join()}`],
    // Playwright turns that cache off, and people's browsers have it on.
    ignoreDefaultArgs: ['--disable-back-forward-cache'],
  });
}

/** One browser for a test file. The result opens a page with no cookies, which closes with the test. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async function openPage(options = {}) {
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    return context.newPage();
  };
}
