import { join } from 'node:path';
import pg from 'pg';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { matchers } from '../../../matchers/index.js';
import { installDependencies } from '../../../scripts/setup/npm.mjs';
import { startKafka } from '../../../src/index.js';
import { startPostgres } from '../../calls/support/servers.js';
import { heapUsed, repository } from './support.mjs';

const cwd = join(repository, 'examples', 'nestjs-microservice');
const STARTS = 24;
const WARM_UP = 12;

// Without the runner's adapter, which keeps every cluster until its test ends.
expect.extend(matchers);

let postgres;
beforeAll(async () => {
  installDependencies(cwd);
  postgres = await startPostgres();
  return () => postgres.stop();
});

test('a NestJS service with TypeORM is fresh at each of many starts, and its modules are freed', async () => {
  // The test's own copy fills TypeORM's storage on the global object.
  await import('../../../examples/nestjs-microservice/ledger/payment.entity.ts');
  const heaps = [];
  for (let start = 0; start < STARTS; start += 2) {
    const kafka = await startKafka({ target: 'double', topics: { orders: {} } });
    const app = kafka.run('ledger/main.ts', { cwd, name: 'ledger', env: { DATABASE_URL: postgres.url } });
    const handle = async (offset) => {
      await kafka.topic('orders').append({ value: { id: `order ${start + offset}`, total: 5 } });
      await expect(kafka.group('ledger-server')).toHaveCommitted({ orders: { 0: offset + 1 } });
    };
    await handle(0);
    if (start % 4 === 0) await app.crash();
    await app.restart();
    await handle(1);
    await kafka.stop();
    heaps.push(await heapUsed());
  }

  const client = new pg.Client(postgres.url);
  await client.connect();
  onTestFinished(() => client.end());
  const { rows } = await client.query('SELECT state, count(*)::int FROM payment GROUP BY state');
  expect(rows).toEqual([{ state: '1 entity, 1 handled', count: STARTS }]);
  expect(globalThis.typeormMetadataArgsStorage.tables).toHaveLength(1);
  // One start's modules take over 3 MB.
  expect((heaps.at(-1) - heaps[WARM_UP / 2 - 1]) / (STARTS - WARM_UP)).toBeLessThan(500_000);
});
