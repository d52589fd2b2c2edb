import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { digestIn, marksOfCall, marksOfRecord, numbersIn } from '../../src/explore/points/marks.js';
import { isAt, Names } from '../../src/explore/points/names.js';
import { Tally } from '../../src/explore/points/tally.js';
import { explore } from '../../src/index.js';
import { SimulatedProcess } from '../../src/sim/processes/simulated-process.js';
import { kafkajs } from '../api/support/cluster.js';
import { billing, copying, failureOf, service, TOPICS, warnings } from './support/scenarios.js';

const CRASH = { topics: TOPICS, faults: ['crash'] };
const faultsOf = ({ replay }) => replay.split(':')[4];

// A kafkajs app stands in for one with threads. It is quick, and varies only as each test has it vary.
beforeEach(() => {
  const threads = vi.spyOn(SimulatedProcess.prototype, 'hasOwnThreads', 'get').mockReturnValue(true);
  onTestFinished(() => threads.mockRestore());
});

/** A job that sends these batches, each letter a record. `batchesIn` is given the number of the run. */
function sending(batchesIn, { check = async (_kafka) => {}, recordOf = (key) => ({ key, value: key }) } = {}) {
  let runs = 0;
  return async (kafka) => {
    const batches = batchesIn(runs++);
    const job = async ({ brokers }) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect();
      for (const batch of batches) await producer.send({ topic: 'invoices', messages: [...batch].map(recordOf) });
      await producer.disconnect();
    };
    await kafka.run(job).result();
    await check(kafka);
  };
}

describe('a process with its own threads', () => {
  const LOST = { topics: TOPICS, faults: ['lost-response'] };
  const hasOne = (text) => async (kafka) => {
    const records = await kafka.topic('invoices').records();
    expect(records.filter(({ value }) => String(value).includes(text))).toHaveLength(1);
  };

  test.for([
    ['a key', (key) => ({ key, value: `order ${key} ${randomUUID()}` })],
    ['a value beside a random key', (key) => ({ key: randomUUID(), value: `order ${key}` })],
    ['one word of a value', (key) => ({ value: `${randomUUID()} order ${key} ${Date.now()}` })],
  ])('is struck at the record with %s, in any order and batch', async ([, recordOf]) => {
    const how = { recordOf, check: hasOne('order z') };
    const { report } = await failureOf(
      explore(
        sending(() => ['x', 'y', 'z'], how),
        LOST,
      ),
    );
    const [{ replay }] = report.failures;
    expect(replay).toMatch(/^kd3:\w+:0::lost-response,app,after,Produce,[\da-f]{8}\.1/);
    for (const batches of [
      ['z', 'x', 'y'],
      ['xz', 'y'],
    ])
      await expect(
        explore(
          sending(() => batches, how),
          { ...LOST, replay },
        ),
      ).rejects.toThrow('Produce to invoices was lost');
  });

  test('does the same twice though its order and batches differ, and takes one run for a batch', async () => {
    const report = await explore(
      sending((run) => (run === 0 ? ['z', 'yx'] : ['xyz'])),
      LOST,
    );
    expect(report).toMatchObject({ runs: 3, exhaustive: true, deterministic: false });
  });

  test('differs where one run sends a record more', async () => {
    warnings();
    const { caveats } = await explore(
      sending((run) => (run === 0 ? ['x', 'y'] : ['x'])),
      LOST,
    );
    expect(caveats[0]).toBe('Two undisturbed runs differed: only one came to Produce to invoices (key=y).');
  });

  test('has the rest of a batch struck too, where it splits that later', async () => {
    const scenario = sending((run) => (run < 2 ? ['xyz'] : ['x', 'y', 'z']), { check: hasOne('z') });
    expect((await failureOf(explore(scenario, LOST))).report.runs).toBe(5);
  });

  test('is not explored exhaustively where too much of a batch is left', async () => {
    warnings();
    const report = await explore(
      sending((run) => (run < 2 ? ['uvwxyz'] : [...'uvwxyz'])),
      LOST,
    );
    expect(report).toMatchObject({ runs: 6, exhaustive: false });
    expect(report.caveats[0]).toMatch(/^1 fault struck only some records of a batch/);
  });

  test('is run again where it misses a point', async () => {
    const report = await explore(
      sending((run) => (run === 2 ? [] : ['x'])),
      LOST,
    );
    expect(report).toMatchObject({ runs: 4, exhaustive: true });
  });

  test('fails the exploration where it never comes to a point again', async () => {
    const { message } = await failureOf(
      explore(
        sending((run) => (run < 2 ? ['x'] : [])),
        LOST,
      ),
    );
    expect(message).toMatch(/^No fault reached app's Produce to invoices[\s\S]*1 run missed a planned point/);
  });

  test('is struck at fetches, writes and commits, and not at lookups and handshakes', async () => {
    const exactlyOnce = billing(service(copying), { matcher: 'toBeDeliveredExactlyOnce' });
    const { report } = await failureOf(explore(exactlyOnce, { ...CRASH, all: true }));
    // Two without a fault, two at the Fetch, and three each at the Produce and the commit.
    expect(report.runs).toBe(10);
    expect(report.failures.map(faultsOf)).toContainEqual(
      expect.stringMatching(/^crash,billing,before,OffsetCommit,\w{8}\.1$/),
    );
  });

  test('is struck in whichever member of its group gets the record', async () => {
    const scenario = (names) => async (kafka) => {
      for (const name of names) kafka.run(service(copying), { name });
      await kafka.group('billing').ready({ members: 2 });
      await kafka.topic('orders').append({ key: 'a', value: 1 });
      await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'));
    };
    const options = { ...CRASH, only: { operation: 'OffsetCommit' } };
    const [failure] = (await failureOf(explore(scenario(['one', 'two']), options))).report.failures;
    expect(faultsOf(failure)).toMatch(/^crash,@billing,before,OffsetCommit,/);
    const replayed = explore(scenario(['three', 'four']), { ...options, replay: failure.replay });
    await expect(replayed).rejects.toThrow(/(three|four) crashed after Produce to invoices, before OffsetCommit/);
  });

  test('still replays a token that counts its requests', async () => {
    const replay = 'kd2:abc123:0::lost-response,app,after,Produce,2:app';
    const scenario = sending(() => ['x', 'y'], { check: hasOne('y') });
    await expect(explore(scenario, { ...LOST, replay })).rejects.toThrow('Produce to invoices was lost');
  });

  // Users keep tokens, so what goes into a mark must never change.
  test('replays a token of format 3', async () => {
    const replay = 'kd3:abc123:0::lost-response,app,after,Produce,82120ef8.1:app';
    const scenario = sending(() => ['x', 'y'], { check: hasOne('y') });
    await expect(explore(scenario, { ...LOST, replay })).rejects.toThrow('Produce to invoices was lost');
  });
});

describe('marks', () => {
  const insert = (...values) =>
    marksOfCall({
      ...{ name: 'postgres.INSERT', label: 'INSERT paid', shape: 'INSERT INTO paid VALUES (?)' },
      seenCalls: () => [{ statement: 'INSERT INTO paid VALUES ($1, $2, $3)', values }],
    });

  test('stay as stored tokens have them', () => {
    const record = marksOfRecord('orders', { key: Buffer.from('a'), value: Buffer.from('paid 2030-01-01T10:00:00Z') });
    expect(record).toMatchInlineSnapshot(`
      [
        "5d4135b4",
        "f022e561",
        "2eb0d2f1",
        "9a0910b3",
        "1c168adb",
      ]
    `);
    expect(insert('a', '1893456000000')).toMatchInlineSnapshot(`
      [
        "926f8466",
        "5f65fab6",
        "4a0c0029",
        "71aae190",
        "957b085a",
        "2bb11f22",
        "2f5a51aa",
        "f463ebc7",
        "9a541f23",
        "d1d34112",
      ]
    `);
  });

  test.for([
    ['note_1893456000_1', 'note_1893459999_1'],
    ['INV20300101', 'INV20310203'],
    ['10:00:07', '11:30:09'],
    ['2030/01/01', '2031/02/03'],
    ['1.1.2030', '3.2.2031'],
  ])('do not name a call by %s, which both runs have only as they begin at one time', ([then, later]) => {
    const place = { process: 'app', group: undefined, phase: 'before', name: 'postgres.INSERT' };
    const pointAt = (time) => ({ ...place, carried: new Tally().add(place, [{ marks: insert(time, 'a') }]) });
    const names = new Names();
    names.learn([pointAt(then)], [pointAt(then)]);
    expect(isAt(names.of(pointAt(then)), pointAt(later))).toBe(true);
    // As a stored token may.
    const byTime = { ...names.of(pointAt(then)), content: digestIn(insert(then, 'a')[0]) };
    expect([then, later].map((time) => isAt(byTime, pointAt(time)))).toEqual([true, false]);
  });

  test('name a write by a number that a record brought, and not by one that was measured', () => {
    const place = { process: 'app', group: undefined, phase: 'before', name: 'Produce' };
    const record = (text) => ({ key: null, value: Buffer.from(text) });
    const given = new Set(numbersIn(record('{"orders": [7, 8]}')));
    const run = (...texts) => {
      const tally = new Tally();
      const items = texts.map((text) => ({ marks: marksOfRecord('done', record(text), given) }));
      return items.map((item) => ({ ...place, carried: tally.add(place, [item]) }));
    };
    const names = new Names();
    const first = run('took 1005 for 7', 'took 1010ms for 8');
    names.learn(first, first);
    const later = run('took 1001ms for 8', 'took 1002 for 7');
    expect(first.map((point) => later.findIndex((one) => isAt(names.of(point), one)))).toEqual([1, 0]);
  });

  test("name a call by the value that lasts, though two threads' calls swap", () => {
    const run = (orders, day) => {
      const [tally, place] = [
        new Tally(),
        { process: 'app', group: undefined, phase: 'before', name: 'postgres.INSERT' },
      ];
      return orders.map((order) => ({
        ...place,
        carried: tally.add(place, [{ marks: insert(randomUUID(), day, order) }]),
      }));
    };
    const names = new Names();
    const [first, second] = [run(['a', 'b'], '2030-01-01'), run(['a', 'b'], '2030-01-01')];
    names.learn(first, second);
    const later = run(['b', 'a'], '2031-02-03');
    expect(later.map((point) => names.of(point))).toEqual(second.map((point) => names.of(point)).reverse());
  });
});
