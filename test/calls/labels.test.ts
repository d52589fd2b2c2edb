import { expect, test } from 'vitest';
import { withoutSecrets } from '../../src/intercept/calls/secrets.js';
import { describeCommand, redisCall } from '../../src/intercept/redis/commands.js';
import { relianceOnClock } from '../../src/intercept/redis/own-clock.js';
import { statementsIn } from '../../src/intercept/sql/statement.js';

const command = (...words) => describeCommand(words.map((word) => Buffer.from(String(word))));

test.for([
  ['/a;jsessionid=S3CRET20', '/a;jsessionid=…'],
  ['login:qwhxkzpmvbnrtyuioplkjhgfdsaz', 'login:…'],
  ['/api/v2/customer-subscriptions-2024/renew', '/api/v2/customer-subscriptions-2024/renew'],
])('%s is shown as %s', ([name, shown]) => expect(withoutSecrets(name)).toBe(shown));

test('only the key of a known command is shown', () => {
  expect([command('LOGIN', 'hunter2'), command('JSON.SET', 'cart')].map((one) => redisCall(one).label)).toEqual([
    'LOGIN',
    'JSON.SET cart',
  ]);
});

test.for([
  ['SELECT credit($1)', true, false],
  ['SELECT * FROM public.claim_jobs(5)', true, false],
  ["SELECT set_config('a.b', 'c', false), credit(3)", true, false],
  ['SELECT lower(name) FROM customers', false, false],
  ['SELECT pg_advisory_lock(1)', false, false],
  ['SELECT version()', false, true],
])('%s may write: %s', ([sql, writes, isSetUp]) => {
  expect(statementsIn(sql, 'postgres')).toMatchObject([{ writes, isSetUp }]);
});

test.for([
  [['XAUTOCLAIM', 's', 'g', 'c', 60_000, '0'], true],
  [['XCLAIM', 's', 'g', 'c', 0, '1-1'], false],
  [['EVAL', "redis.call('SET', ARGV[1] .. ':lock', 1, 'PX', 30000)", 0], true],
  [['EVAL', "redis.call('SET', ARGV[1], 1)", 0], false],
  [['EVAL', "local key = KEYS[1]\nredis.call('PEXPIRE', key, 5)\nredis.call('EXPIRE', KEYS[2], 5)", 0], false],
])("%j needs Redis's own clock: %s", ([words, needs]) => {
  expect(relianceOnClock(command(...words)) !== undefined).toBe(needs);
});
