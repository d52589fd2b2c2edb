import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatToken, parseToken } from '../../src/explore/token.js';

// Users keep tokens. This one was printed by format 1, and must always read the same.
const FORMAT_1 =
  'kd1:3fa9c2:-7:1893456000000:crash,billing,before,OffsetCommit,2+error,my%20app%2C%20v2,after,Produce,1,REQUEST_TIMED_OUT+pause,billing,at,paid%3A%20%27card%27,13';
const FORMAT_2 =
  'kd2:3fa9c200b7e41d9c05:0:1893456000000:reorder,billing,after,Fetch,1,first+outage,billing,before,postgres.INSERT,2:my%20job+billing,a%2Cb';
const FORMAT_3 =
  'kd3:3fa9c200b7e41d9c05:0::crash,billing,before,Produce,9c1d44e0.2+error,@a%40b,after,http.POST,00f3b2a7.1,504+pause,api,at,paid,1:job';
const WITH_ID_SEED = 'kd1:3fa9c200b7e41d9c05:-7::crash,billing,before,OffsetCommit,2';

describe('a replay token', () => {
  test('of format 1 reads as it was written', () => {
    const replay = parseToken(FORMAT_1, 'replay');
    expect(replay).toEqual({
      exploration: '3fa9c2',
      seed: -7,
      now: Date.UTC(2030, 0, 1),
      schedule: [
        { kind: 'crash', process: 'billing', phase: 'before', name: 'OffsetCommit', occurrence: 2 },
        {
          kind: 'error',
          process: 'my app, v2',
          phase: 'after',
          name: 'Produce',
          occurrence: 1,
          error: 'REQUEST_TIMED_OUT',
        },
        { kind: 'pause', process: 'billing', phase: 'at', name: "paid: 'card'", occurrence: 13 },
      ],
    });
    expect(formatToken(replay)).toBe(FORMAT_1);
  });

  test('of format 1 with an id seed reads as it was written', () => {
    const replay = parseToken(WITH_ID_SEED, 'replay');
    expect(replay).toEqual({
      exploration: '3fa9c2',
      idSeed: '00b7e41d9c05',
      seed: -7,
      now: undefined,
      schedule: [{ kind: 'crash', process: 'billing', phase: 'before', name: 'OffsetCommit', occurrence: 2 }],
    });
    expect(formatToken(replay)).toBe(WITH_ID_SEED);
  });

  test('of format 2 reads as it was written', () => {
    const replay = parseToken(FORMAT_2, 'replay');
    expect(replay).toEqual({
      exploration: '3fa9c2',
      idSeed: '00b7e41d9c05',
      seed: 0,
      now: Date.UTC(2030, 0, 1),
      schedule: [
        { kind: 'reorder', process: 'billing', phase: 'after', name: 'Fetch', occurrence: 1, variant: 'first' },
        { kind: 'outage', process: 'billing', phase: 'before', name: 'postgres.INSERT', occurrence: 2 },
      ],
      exemptions: [{ process: 'my job' }, { process: 'billing', group: 'a,b' }],
    });
    expect(formatToken(replay)).toBe(FORMAT_2);
  });

  test('of format 3 reads as it was written', () => {
    const replay = parseToken(FORMAT_3, 'replay');
    const post = { phase: 'after', name: 'http.POST', content: '00f3b2a7', occurrence: 1 };
    expect(replay).toEqual({
      exploration: '3fa9c2',
      idSeed: '00b7e41d9c05',
      seed: 0,
      now: undefined,
      schedule: [
        { kind: 'crash', process: 'billing', phase: 'before', name: 'Produce', content: '9c1d44e0', occurrence: 2 },
        { kind: 'error', process: 'a@b', isGroup: true, ...post, error: 504 },
        { kind: 'pause', process: 'api', phase: 'at', name: 'paid', occurrence: 1 },
      ],
      exemptions: [{ process: 'job' }],
    });
    expect(formatToken(replay)).toBe(FORMAT_3);
  });

  test('names a call, with the error of its protocol', () => {
    const faults = ['postgres.COMMIT,1,40001', 'http.POST,2,503', 'redis.SET,1,READONLY', 'mysql.INSERT,1,ECONNRESET'];
    const token = `kd1:3fa9c2:0::${faults.map((fault) => `error,app,before,${fault}`).join('+')}`;
    const replay = parseToken(token, 'replay');
    expect(replay.schedule.map(({ error }) => error)).toEqual(['40001', 503, 'READONLY', 'ECONNRESET']);
    expect(formatToken(replay)).toBe(token);
  });

  test('keeps any name, in characters that mean nothing to a shell', () => {
    const name = fc.string({ minLength: 1, unit: 'grapheme' });
    const property = fc.property(name, name, fc.integer(), (process, point, seed) => {
      const schedule = [{ kind: 'crash', process, phase: 'at', name: point, occurrence: 1 }];
      const replay = { exploration: 'abc123', seed, now: undefined, schedule };
      expect(formatToken(replay)).toMatch(/^[\w%+,.:-]+$/);
      expect(parseToken(formatToken(replay), 'replay')).toEqual(replay);
    });
    fc.assert(property, { seed: 1 });
  });

  test.for([` ${FORMAT_1}\r\n`, `"${FORMAT_1}"`, `\uFEFFKAFKA_DOUBLE_REPLAY='${FORMAT_1}'`])(
    'may be pasted as %j',
    (text) => {
      expect(parseToken(text, 'replay')).toEqual(parseToken(FORMAT_1, 'replay'));
    },
  );

  test.for([
    ['nonsense', 'is not a replay token'],
    [42, 'is not a replay token'],
    ['kd4:abc:0::none', 'has format 4, and this release reads up to 3'],
    ['kd2:abc:0::crash,app,before,Produce,9c1d44e0.1', 'is damaged'],
    ['kd3:abc:0::crash,app,before,Produce,9c1d.1', 'is damaged'],
    ['kd3:abc:0::crash,app,at,paid,9c1d44e0.1', 'is damaged'],
    ['kd1:abc:0::none:job', 'is damaged'],
    ['kd2:abc:0::none:job,', 'is damaged'],
    ['kd2:abc:0::reorder,app,before,Produce,1', 'is damaged'],
    ['kd2:abc:0::crash,app,before,Produce,1,late', 'is damaged'],
    [FORMAT_1.slice(0, 50), 'is damaged'],
    ['kd1:abc:0::explode,app,before,Produce,1', 'is damaged'],
    ['kd1:abc:0::crash,app,before,Prodce,1', 'is damaged'],
    ['kd1:abc:0::error,app,before,Produce,1,constructor', 'is damaged'],
    ['kd1:abc:0::lost-response,app,at,paid,1', 'is damaged'],
    ['kd1:abc:0::error,app,answered,Produce,1,REQUEST_TIMED_OUT', 'is damaged'],
    ['kd1:abc:0::crash,%E0%A4,before,Produce,1', 'is damaged'],
  ])('%j is refused', ([text, message]) => {
    expect(() => parseToken(text, 'replay')).toThrow(message);
  });
});
