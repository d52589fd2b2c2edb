import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { matchers } from '../../matchers/index.js';
import { explore } from '../../src/index.js';
import { copier } from '../api/support/cluster.js';
import { useBrowser } from '../history/support/browser.js';
import { temporaryDirectory } from '../targets/real/support/temporary-directory.js';

// Without the runner's adapter, which keeps a report only for a test that fails.
expect.extend(matchers);

const HOSTILE = '</pre><img src=x onerror=alert(1)>"&amp;';
const open = useBrowser();

async function reportOf() {
  const directory = temporaryDirectory();
  vi.stubEnv('KAFKA_DOUBLE_TIMELINES', directory);
  const scenario = async (kafka) => {
    await kafka.topic('orders').append({ key: HOSTILE, value: 1 });
    kafka.run(
      copier((key) => console.log(`billed ${key}`)),
      { name: HOSTILE },
    );
    await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'));
  };
  const options = {
    target: 'double',
    topics: { orders: {}, invoices: {} },
    faults: ['crash', 'lost-response'],
    all: true,
  };
  const { report } = await explore(scenario, options).catch((error) => error);
  vi.unstubAllEnvs();
  return { report, html: readFileSync(join(directory, readdirSync(directory)[0]), 'utf8') };
}

test('a report leads with its findings, and its grid leads to each failure', async () => {
  const { report, html } = await reportOf();
  const { page, surprises } = await open(html);
  expect(await page.locator('h1').textContent()).toBe(`1 finding in ${report.runs} runs`);
  expect(await page.locator('.summary').allTextContents()).toEqual([report.findings[0].summary]);
  expect(await page.getByRole('columnheader').allTextContents()).toEqual(['crash', 'lost-response']);

  const row = page.getByRole('row', { name: 'Produce to invoices' });
  expect(await row.getByRole('cell').allTextContents()).toEqual(['1 of 2 failed', '1 of 1 failed']);
  await row.getByRole('link').last().click();
  const failure = page.locator('details[open]');
  expect(await failure.locator('summary').textContent()).toBe(
    `the answer to ${HOSTILE}'s Produce to invoices was lost`,
  );
  expect(await failure.locator('pre').first().textContent()).toMatch(/Delivered more than once[\s\S]*billed <\/pre>/);
  const timeline = failure.frameLocator('iframe');
  await timeline.getByRole('button', { name: 'Next fault' }).click();
  expect(await timeline.locator('[aria-selected=true] .text').textContent()).toContain('was lost');
  expect(surprises).toEqual([]);
});
