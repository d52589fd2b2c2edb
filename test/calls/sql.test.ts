import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutSecrets } from '../../src/intercept/calls/secrets.js';
import { withShiftedClock } from '../../src/intercept/postgres/shift-clock.js';
import { sqlCall } from '../../src/intercept/sql/call.js';

const callOf = (statement, dialect = 'postgres') => sqlCall(dialect, [{ statement, values: [] }], Buffer.alloc(0));

test.for([
  ['insert into "public"."Invoices"(id) values ($1)', 'INSERT Invoices', true],
  ['/* app */ UPDATE ONLY billing.accounts SET a = 1', 'UPDATE billing.accounts', true],
  ['WITH due AS (SELECT id FROM outbox FOR UPDATE) DELETE FROM outbox USING due', 'DELETE outbox', true],
  ['WITH moved AS (DELETE FROM inbox RETURNING *) SELECT * FROM moved', 'DELETE inbox', true],
  ['SELECT extract(epoch FROM at) FROM (SELECT * FROM jobs) j', 'SELECT jobs', false],
  ['SELECT pg_advisory_lock(1)', 'SELECT pg_advisory_lock', false],
  ['START TRANSACTION ISOLATION LEVEL SERIALIZABLE', 'BEGIN', false],
  ["begin; insert into a values ('x;y'); commit;", 'BEGIN; INSERT a; COMMIT', true],
  ['CREATE TABLE IF NOT EXISTS shipments (id text)', 'CREATE shipments', true],
])('%s is %s', ([sql, label, writes]) => {
  expect(callOf(sql)).toMatchObject({ label, writes });
});

test.for([
  'SET search_path = app',
  'select 1',
  'SELECT version()',
  'SELECT * FROM pg_catalog.pg_type',
  'SELECT * FROM current_schema()',
  ';',
  '',
])('%j only sets a session up', (sql) => expect(callOf(sql)).toBeUndefined());

test.for([
  ['postgres', String.raw`ALTER ROLE a PASSWORD 'se''cret' E'se\'cret' $x$ se$$cret $x$ -- secret`],
  ['postgres', "UPDATE a SET b = 'secret, with no end"],
  ['mysql', String.raw`UPDATE a SET b = "se\"cret", c = 'se\'cret' # secret`],
])('no literal is left of %s: %s', ([dialect, sql]) => {
  expect(callOf(sql, dialect).statement).not.toContain('cret');
});

test('any text has a summary, and only a reading of the clock is shifted', () => {
  const pieces = fc.array(
    fc.constantFrom(...'SELECT FROM WITH UPDATE ( ) \' " $$ ; . -- /* */ a 1 \\ \n now'.split(' ')),
  );
  const check = (parts) => {
    const sql = parts.join(' ');
    callOf(sql, 'mysql');
    if (!sql.includes('now ( )')) expect(withShiftedClock(sql)).toBe(sql);
  };
  fc.assert(fc.property(pieces, check), { seed: 1, numRuns: 2000 });
});

test.for([
  ['/orders/1234/items', '/orders/1234/items'],
  ['paid:3f2b8c1e-77aa-4d0b-9c11-5e6f7a8b9c0d', 'paid:3f2b8c1e-77aa-4d0b-9c11-5e6f7a8b9c0d'],
  ['/oauth/token', '/oauth/token'],
  ['/bot1234:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw/send', '/bot1234:…/send'],
  ['session:x7Yq2', 'session:…'],
  ['/reset-password/3f2b8c1e-77aa-4d0b-9c11-5e6f7a8b9c0d', '/reset-password/…'],
])('%s is shown as %s', ([name, shown]) => {
  expect(withoutSecrets(name)).toBe(shown);
});
