// Rows and keys that the scenario puts in place are not the app's work.
import Redis from 'ioredis';
import pg from 'pg';
import { expect, test } from 'vitest';
import { explore } from '../../../src/index.js';
import { failureOf, service, TOPICS } from '../support/scenarios.js';

const schema = `
  CREATE TABLE prices (total int); INSERT INTO prices VALUES (5);
  CREATE TABLE carts (id text); INSERT INTO carts VALUES ('a');
  CREATE TABLE audit (id text)`;

/** Explores a service whose handler is `handle({ sql, redis })`. */
const exploring = (handle, options) =>
  explore(
    async (kafka) => {
      const [database, cache] = [await kafka.postgres({ schema }), await kafka.redis()];
      await kafka.topic('orders').append({ key: 'a', value: 5 });
      const setUp = () => {
        const [pool, redis] = [new pg.Pool({ connectionString: database.url }), new Redis(cache.url)];
        pool.on('error', () => {});
        redis.on('error', () => {});
        return () => handle({ sql: (text) => pool.query(text), redis });
      };
      kafka.run(service(setUp), { name: 'billing' });
    },
    { topics: TOPICS, expect: 'at-least-once', faults: ['error'], ...options },
  );

test('an exploration is refused when only they are left to compare', async () => {
  const error = await failureOf(exploring(({ sql }) => sql("INSERT INTO audit VALUES ('a')"), { ignore: ['audit'] }));
  expect(error.message).toMatch(/^No effect is left to compare/);
});

test('to empty a table is an effect, which can be lost', async () => {
  const checkOut = ({ sql }) => sql('DELETE FROM carts');
  const { effects } = await exploring(checkOut, { only: { operation: 'DELETE' } });
  expect(effects.compared).toEqual(['table prices (untouched)', 'table carts (emptied)']);
  const error = await failureOf(
    exploring((servers) => checkOut(servers).catch(() => {}), { only: { operation: 'DELETE' } }),
  );
  expect(error.message).toMatch(/^There is a further row \{id="a"\} in table carts/);
});

test('a key that expires must be there, if they are all else that there is', async () => {
  const save = ({ redis }) => redis.set('cache:a', '5', 'EX', 86_400).catch(() => {});
  const error = await failureOf(exploring(save, { only: { operation: 'SET' } }));
  expect(error.message).toMatch(/^The entry .*cache:a.* is lost/);
});
