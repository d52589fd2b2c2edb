import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';

const BROWSERS = ['chromium', 'google-chrome', 'chromium-browser'];

/** Starts a browser for the tests of one file. */
export function useBrowser() {
  let browser;
  let directory;

  beforeAll(async () => {
    const candidates = BROWSERS.flatMap((name) => process.env.PATH.split(delimiter).map((place) => join(place, name)));
    const executablePath = process.env.CHROME_BIN ?? candidates.find((path) => existsSync(path));
    if (!executablePath) throw new Error(`These tests need CHROME_BIN, or one of ${BROWSERS.join(', ')} on PATH`);
    directory = mkdtempSync(join(tmpdir(), 'timeline-'));
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  });

  afterAll(async () => {
    await browser?.close();
    if (directory) rmSync(directory, { recursive: true });
  });

  /** Opens the page from a file, as a user does. `surprises` are its errors, dialogs and requests. */
  return async function open(html) {
    const file = join(directory, 'timeline.html');
    writeFileSync(file, html);
    const url = pathToFileURL(file).href;
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    onTestFinished(() => page.close());
    const surprises = [];
    page.on('pageerror', (error) => surprises.push(error.message));
    page.on('console', (message) => surprises.push(message.text()));
    page.on('dialog', (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url() === url || surprises.push(request.url()));
    await page.goto(url);
    return { page, surprises };
  };
}
