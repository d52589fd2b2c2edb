import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../../../scripts/build/bundle.mjs';
import { useBrowser } from '../support/browser.js';
import { batchOf, Script } from '../support/script.js';

const openPage = useBrowser();

async function open(html) {
  const { page, surprises } = await openPage(html);
  const texts = () => page.locator('.row .text').allTextContents();
  const selected = () => page.locator('[aria-selected=true] .text').textContent();
  return { page, surprises, texts, selected };
}

function story() {
  const script = new Script();
  script.connect({ process: 'billing' }).fetch('orders', 0, [batchOf(['a'])]);
  script.connect({ process: 'billing', broker: 2 }).produce('invoices', batchOf(['a'], { value: 'five euros' }), 0);
  script.history.record({ type: 'process', process: 'billing', change: 'crashed' });
  script.history.record({ type: 'group', group: 'billing', state: 'PreparingRebalance', generation: 2, members: [] });
  script.connect({ clientId: 'audit' }).commit('audit', 'invoices', 1);
  return script.history;
}

test('each process and broker has a lane, in which its marks sit', async () => {
  const { page, surprises } = await open(story().timeline('html'));
  expect(await page.locator('.lane').allTextContents()).toEqual([
    'billing',
    'audit',
    'broker 1',
    'broker 2',
    'cluster',
  ]);
  const centre = async (locator) => {
    const { x, width } = await locator.boundingBox();
    return x + width / 2;
  };
  const lane = (name) => centre(page.getByRole('button', { name }));
  expect(await centre(page.locator('.fault .mark'))).toBeCloseTo(await lane('billing'), 0);
  expect(await centre(page.locator('.rebalance .mark'))).toBeCloseTo(await lane('cluster'), 0);
  const arrow = await page.locator('#row-1 .arrow').boundingBox();
  expect(arrow.x + arrow.width).toBeCloseTo(await lane('broker 2'), -1);
  expect(surprises).toEqual([]);
});

test('a server has a lane, to which its calls point', async () => {
  const history = story();
  const call = { type: 'call', call: 1, process: 'billing', protocol: 'postgres', server: 'PostgreSQL', writes: true };
  for (const change of ['sent', 'applied', 'answered'])
    history.record({ ...call, change, label: 'INSERT invoices', ...(change !== 'sent' && { outcome: '1 row' }) });
  const { page, texts } = await open(history.timeline('html'));
  await page.getByRole('button', { name: 'PostgreSQL' }).click();
  expect(await texts()).toEqual(['INSERT invoices -> 1 row']);
});

test('a click shows the request and its answer', async () => {
  const { page } = await open(story().timeline('html'));
  await page.getByRole('option', { name: 'Produce' }).click();
  const details = await page.getByLabel('Details').textContent();
  expect(details).toContain('request: Produce v9');
  expect(details).toContain('"value": "five euros"');
  expect(details).toContain('response: Produce v9');
  await page.keyboard.press('Escape');
  expect(await page.getByLabel('Details').isVisible()).toBe(false);
});

test('lines are filtered by words, by lane and by weight', async () => {
  const { page, texts } = await open(story().timeline('html'));
  await page.keyboard.press('/');
  await page.keyboard.type('INVOICES billing');
  expect(await texts()).toEqual(['Produce invoices[0] key=a -> offset 0']);
  expect(await page.getByRole('status').textContent()).toBe('1 of 5 lines');
  await page.getByLabel('Filter').fill('');

  await page.getByRole('button', { name: 'broker 1' }).press('Enter');
  expect(await texts()).toEqual(['Fetch orders[0] -> offset 0 key=a', 'OffsetCommit audit invoices[0]=1 -> ok']);
  await page.getByRole('button', { name: 'broker 1' }).click();

  await page.getByRole('checkbox').check();
  expect(await texts()).toEqual(['crashed', 'group billing PreparingRebalance']);
});

test('ten thousand lines can be walked by keyboard, with few of them in the document', async () => {
  const script = new Script();
  const client = script.connect({ process: 'billing' });
  for (let offset = 0; offset < 10_000; offset++) {
    if (offset === 7000) script.history.record({ type: 'machine', machine: 1, change: 'stalled' });
    client.produce('orders', batchOf([`k${offset}`]), offset);
  }
  const { page, selected, texts } = await open(script.history.timeline('html'));
  const after = async (key) => {
    await page.keyboard.press(key);
    const [row, view] = await Promise.all(
      ['[aria-selected=true]', '#scroller'].map((part) => page.locator(part).boundingBox()),
    );
    expect(row.y).toBeGreaterThan(view.y);
    expect(row.y + row.height).toBeLessThanOrEqual(view.y + view.height);
    return selected();
  };
  expect(await after('End')).toContain('key=k9999');
  expect(await after('p')).toBe('stalled');
  expect(await after('ArrowUp')).toContain('key=k6999');
  expect(await after('Home')).toContain('key=k0 ');
  expect((await texts()).length).toBeLessThan(100);

  await page.mouse.move(400, 400);
  await page.mouse.wheel(0, 24 * 5000);
  await page.getByRole('option', { name: 'key=k5005 ' }).waitFor();
  await page.getByLabel('Filter').fill('k4242');
  expect(await texts()).toEqual(['Produce orders[0] key=k4242 -> offset 4242']);
});

test.each([
  '</script><script>alert(1)</script>',
  '<img src=x onerror=alert(1)>',
  '<!--<script>',
  `"'><svg onload=alert(1)>`,
  '$& $` &amp; __proto__',
])('names and values stay text: %s', async (text) => {
  const script = new Script();
  const client = script.connect({ process: text, clientId: text });
  client.produce(text, batchOf([text], { value: text }), 0);
  client.cut('still connected when the cluster stopped');
  const { page, surprises, texts } = await open(script.history.timeline('html'));

  await page.getByRole('option').click();
  expect(await page.locator('.lane.client').textContent()).toBe(text);
  expect((await texts())[0]).toContain(`Produce ${text}[0]`);
  expect(await page.getByLabel('Details').textContent()).toContain(`"value": ${JSON.stringify(text)}`);
  expect(await page.locator('footer').textContent()).toContain(`${text} in ${text}`);
  expect(await page.locator('script, img, svg').count()).toBe(2);
  expect(surprises).toEqual([]);
});

test('the policy lets no request leave the page', async () => {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end();
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  const tryToLoad = async (html) => {
    const { page } = await open(html);
    await page.evaluate(async (url) => {
      await fetch(`${url}/fetch`, { mode: 'no-cors' }).catch(() => {});
      await Object.assign(new Image(), { src: `${url}/image` })
        .decode()
        .catch(() => {});
    }, `http://127.0.0.1:${server.address().port}`);
    return requests.splice(0);
  };

  const html = story().timeline('html');
  expect(await tryToLoad(html.replace('Content-Security-Policy', 'none'))).toEqual(['/fetch', '/image']);
  expect(await tryToLoad(html)).toEqual([]);
});

test('the page works as the package has it', async () => {
  // Inside the project, so that the build finds its dependencies.
  const outDir = mkdtempSync(resolve('node_modules/.timeline-build-'));
  onTestFinished(() => rmSync(outDir, { recursive: true }));
  await bundle(outDir);
  const kafka = await createRequire(import.meta.url)(join(outDir, 'src/index.js')).startKafka({ target: 'double' });
  await kafka.run(() => new Promise(() => setInterval(() => {}, 1000))).crash();
  await kafka.stop();

  const { page, surprises, selected } = await open(kafka.timeline('html'));
  await page.getByRole('button', { name: 'Next fault' }).click();
  expect(await selected()).toBe('crashed');
  expect(surprises).toEqual([]);
});
