// The first error of an outage ends the process, so what becomes of the record is up to its next start.
import Redis from 'ioredis';
import pg from 'pg';
import { expect, test } from 'vitest';
import { explore } from '../../src/index.js';
import { failureOf, service, TOPICS } from './support/scenarios.js';

/** `handle({ insert, redis }, key)` gets an `insert` that exits if its connection breaks, and throws if it gets none. */
async function findingsOf(handle) {
  const scenario = async (kafka) => {
    const [database, cache] = [await kafka.postgres({ schema: 'CREATE TABLE paid (id text)' }), await kafka.redis()];
    await kafka.topic('orders').append(['a', 'b'].map((key) => ({ key, value: 5 })));
    const setUp = () => {
      const [pool, redis] = [new pg.Pool({ connectionString: database.url }), new Redis(cache.url)];
      pool.on('error', () => {});
      const insert = (key) =>
        pool.query('INSERT INTO paid VALUES ($1)', [key]).catch((error) => {
          if (error.code === 'ECONNREFUSED') throw error;
          process.exit(1);
        });
      return ({ key }) => handle({ insert, redis }, String(key));
    };
    kafka.run(service(setUp), { name: 'billing' });
  };
  const options = { topics: TOPICS, expect: 'at-least-once', faults: ['outage'], only: { operation: 'INSERT' } };
  return (await failureOf(explore(scenario, { ...options, all: true }))).report.findings;
}

const kindsOf = (findings) => findings.map(({ id }) => id.replace(/-\w+$/, ''));

test('a refusal that it swallows is named so, and is in the timeline', async () => {
  const findings = await findingsOf(({ insert }, key) => insert(key).catch(() => {}));
  expect(kindsOf(findings)).toEqual(['swallowed']);
  expect(findings[0].failures[0].timeline).toMatch(/the outage refused billing's new connection\n.* OffsetCommit /);
});

test('a record that it skips for a mark is not, though it commits that amid refusals', async () => {
  const findings = await findingsOf(
    async ({ insert, redis }, key) => (await redis.setnx(`seen:${key}`, 1)) && insert(key),
  );
  expect(kindsOf(findings)).toEqual(['marked-early']);
});
