// What every runner makes of the entry files in apps/. APPS names those in TypeScript that its tools can load.
const assert = require('node:assert');
const { join } = require('node:path');
const { withKafka } = require('kafka-double');

const cwd = join(__dirname, 'apps');
const APPS = process.env.APPS?.split(',') ?? [];
/** Values may come from another realm. */
const assertLike = (actual, expected) => assert.strictEqual(JSON.stringify(actual), JSON.stringify(expected));

async function twice(kafka, file) {
  const apps = [kafka.run(file, { cwd }), kafka.run(file, { cwd })];
  return [await apps[0].result({ timeout: '2m' }), await apps[1].result({ timeout: '2m' })];
}

module.exports = ({ test, expect, mockPayments }) => {
  test(
    'restarts a service of ES modules with fresh state',
    withKafka(
      async (kafka) => {
        await kafka.topic('orders').append([
          { key: 'a', value: '' },
          { key: 'b', value: '' },
        ]);
        kafka.onPoint('billed', { skip: 1 }).crash();
        const app = kafka.run('esm/main.js', { cwd, name: 'billing' });
        assert.strictEqual(await app.exited(), null);
        await app.restart();
        await expect(kafka.topic('invoices')).toHaveRecords(
          ['1 1 1', '2 2 2', '1 1 1', '2 2 2'].map((value) => ({ value })),
        );
      },
      { topics: { orders: {}, invoices: {} } },
    ),
  );

  test(
    'runs CommonJS twice at once',
    withKafka(async (kafka) => {
      for (const report of await twice(kafka, 'commonjs/main.js'))
        assertLike(report, { isMain: true, count: 1, isOfThisRealm: true });
    }),
  );

  if (APPS.includes('typed')) {
    test(
      'runs TypeScript as ES modules',
      withKafka(async (kafka) => {
        for (const { report } of await twice(kafka, 'typed/main.ts')) {
          assertLike(report.counts, [1, 2]);
          assert.match(report.stack.split('\n')[1], /typed\/main\.ts:10:/);
        }
      }),
    );
  }

  if (APPS.includes('none')) {
    test(
      'says what TypeScript needs',
      withKafka((kafka) =>
        assert.rejects(kafka.run('decorated/main.ts', { cwd }).result(), /--import tsx|Give Jest a transform/),
      ),
    );
  }

  if (APPS.includes('decorated')) {
    test(
      'runs TypeScript with decorator metadata and an alias',
      withKafka(async (kafka) => {
        for (const { report } of await twice(kafka, 'decorated/main.ts')) {
          assertLike([report.isMain, report.paid], [true, 1]);
          assert.match(report.stack.split('\n')[1], /decorated\/main\.ts:19:/);
        }
      }),
    );
  }

  if (mockPayments) {
    test(
      'gives the app a mock',
      withKafka(async (kafka) => {
        mockPayments();
        for (const { paid } of await twice(kafka, 'esm/pays.js')) assert.strictEqual(paid, 'mock');
      }),
    );
  }
};
