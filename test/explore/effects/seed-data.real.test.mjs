// Rows and keys that the scenario puts in place are not the app's work.
import Redis from 'ioredis';
import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { explore } from '../../../src/index.js';
import { failureOf, service, TOPICS, warnings } from '../support/scenarios.js';

const schema = `
  CREATE TABLE prices (total int); INSERT INTO prices VALUES (5), (7);
  CREATE TABLE carts (id text); INSERT INTO carts VALUES ('a');
  CREATE TABLE audit (id text); CREATE VIEW trail AS SELECT * FROM audit;
  CREATE SCHEMA "Old"; CREATE TABLE "Old".prices (total int)`;

/** Explores a service whose handler is `handle({ sql, redis })`. `start` gets the same. */
const exploring = (handle, { start, ...options }) =>
  explore(
    async (kafka) => {
      const [database, cache] = [await kafka.postgres({ schema }), await kafka.redis()];
      await kafka.topic('orders').append({ key: 'a', value: 5 });
      const setUp = () => {
        const [pool, redis] = [new pg.Pool({ connectionString: database.url }), new Redis(cache.url)];
        pool.on('error', () => {});
        redis.on('error', () => {});
        const servers = { sql: (text) => pool.query(text), redis };
        start?.(servers);
        return () => handle(servers);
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

const only = { operation: 'OffsetCommit' };
const audited =
  (...statements) =>
  async ({ sql }) => {
    for (const statement of statements) await sql(statement);
    await sql("INSERT INTO audit SELECT 'a' WHERE NOT EXISTS (SELECT FROM audit)");
  };

test('only the rows that change count as effects', async () => {
  const { effects } = await exploring(({ sql }) => sql('UPDATE prices SET total = 6 WHERE total = 5'), { only });
  expect(effects.compared).toEqual(['table prices (1 effect)', 'table carts (untouched)']);
});

test('a table that the app only copies from is untouched', async () => {
  const copy = ({ sql }) => sql('INSERT INTO audit SELECT total FROM prices');
  expect((await failureOf(exploring(copy, { ignore: ['audit'] }))).message).toMatch(/^No effect is left to compare/);
});

test('writes that cancel out are named, since their loss may not show', async () => {
  const told = warnings();
  await exploring(audited('UPDATE prices SET total = total'), { only });
  expect(told()).toEqual([expect.stringContaining('writes to table prices, which ends as it began')]);
});

describe('a write that matches no row', () => {
  const mistyped = 'UPDATE prices SET total = total - 1 WHERE total = 50';

  test('is named as the reason that there is no effect', async () => {
    const { message } = await failureOf(exploring(({ sql }) => sql(mistyped), { only }));
    expect(message).toMatch(/^No effect is left to compare\.\nUPDATE prices never changes a row/);
  });

  test('keeps the other effects from passing, unless its table is ignored', async () => {
    const { message, report } = await failureOf(exploring(audited(mistyped), { only }));
    expect(message).toMatch(/^UPDATE prices never changes a row.* or ignore prices\.$/);
    expect(report.caveats).toContain(message);
    expect(await exploring(audited(mistyped), { only, ignore: ['prices'] })).toMatchObject({ failures: [] });
  });

  test('hides no finding', async () => {
    const careless = (servers) => audited(mistyped)(servers).catch(() => {});
    const { message } = await failureOf(exploring(careless, { only: { operation: 'INSERT' } }));
    expect(message).toMatch(/^The row \{id="a"\} in table audit is lost/);
  });

  test('is told from a write to a table of that name in another schema', async () => {
    const { message } = await failureOf(
      exploring(audited(mistyped, 'INSERT INTO "Old".prices VALUES (1)'), { only, ignore: ['"Old".prices'] }),
    );
    expect(message).toMatch(/^UPDATE prices never changes a row/);
  });

  test('names its table as `ignore` takes it', async () => {
    const handle = audited('UPDATE "Old"."prices" SET total = 1');
    const [, name] = /or ignore (.*)\.$/.exec((await failureOf(exploring(handle, { only }))).message);
    expect(name).toBe('"Old".prices');
    expect(await exploring(handle, { only, ignore: [name] })).toMatchObject({ failures: [] });
  });

  test.each([
    ['it deletes', audited("DELETE FROM carts WHERE id = 'b'"), 'DELETE carts never changes a row'],
    ['a read comes in its place', audited("SELECT FROM carts WHERE id = 'b'"), 'SELECT carts never finds a row'],
    ['the record changes other rows', audited("UPDATE carts SET id = 'b'", mistyped), 'UPDATE prices never changes'],
    [
      'it comes once the record is done',
      (servers) => audited()(servers).then(() => void setTimeout(() => servers.sql(mistyped).catch(() => {}), 1000)),
      'UPDATE prices never changes',
    ],
  ])('gets only a warning if %s', async (_, handle, warning) => {
    const told = warnings();
    await exploring(handle, { only });
    expect(told()).toEqual([expect.stringContaining(warning)]);
  });

  test.each([
    ['an insert follows it', audited("UPDATE audit SET id = 'b' WHERE id = 'b'"), undefined],
    ['it goes through a view', audited("UPDATE trail SET id = 'b' WHERE id = 'b'"), undefined],
    ['a part of it has changed one', audited('WITH x AS (UPDATE prices SET total = 1) SELECT WHERE false'), undefined],
    ['a timer runs it too', audited(mistyped), ({ sql }) => setInterval(() => sql(mistyped).catch(() => {}), 5000)],
  ])('is in order if %s', async (_, handle, start) => {
    const told = warnings();
    await exploring(handle, { only, start });
    expect(told()).toEqual([]);
  });

  test('is no effect in Redis either', async () => {
    const start = ({ redis }) => redis.set('cart:a', '1');
    const { message } = await failureOf(exploring(({ redis }) => redis.del('cart:b'), { only, start }));
    expect(message).toMatch(/^No effect is left to compare/);
  });
});
