import { fileURLToPath } from 'node:url';
import { startKafka } from 'kafka-double';
import 'kafka-double/vitest';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RawGroup } from '../support/groups.js';
import { flagsOf, javaCommand } from '../support/java-command.js';
import { RawClient } from '../support/raw-client.js';
import { describeStreams, taskNames } from '../support/streams.js';

const PATIENCE = { timeout: '2m', realTimeout: '2m' };
const WORDS = ['ash', 'birch', 'cedar', 'elm', 'fir', 'oak'];
const REPARTITION = 'counter-by-word-repartition';
const config = {
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.num.partitions': 1,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 500,
  'group.streams.num.standby.replicas': 1,
  'group.streams.heartbeat.interval.ms': 500,
  'group.streams.min.heartbeat.interval.ms': 500,
  'group.streams.session.timeout.ms': 10_000,
  'group.streams.min.session.timeout.ms': 10_000,
};
const topics = {
  words: { partitions: 2 },
  counts: {},
  customers: { partitions: 2 },
  orders: { partitions: 2 },
  sales: {},
  revenue: {},
};

const pairsOf = async (topic, options) =>
  (await topic.records(options)).map(({ key, value }) => `${key} ${value}`).sort();

// The specs mostly wait for the sessions and transactions of the dead to time out, so all run side by side.
describe.for(['double', 'real'])('Kafka Streams on the target %s', (target) => {
  let kafka;
  beforeAll(async () => {
    kafka = await startKafka({ target, config, topics });
  });
  afterAll(() => kafka?.stop());

  /** The stores are in memory, so each JVM starts with no state, and with a transactional id of its own. */
  async function spawnApp(file, name, settings) {
    const source = fileURLToPath(new URL(file, import.meta.url));
    return kafka.spawn(...(await javaCommand(source, flagsOf(settings))), { name });
  }

  test('counts each word once when one of two instances in a streams group is killed', async (context) => {
    const raw = new RawClient(kafka);
    context.onTestFinished(() => raw.close());
    const start = (name) =>
      spawnApp('WordCount.java', name, {
        'application.id': 'counter',
        'application.server': `${name}:80`,
        'client.id': name,
      });
    const [group, rawGroup] = [kafka.group('counter'), await RawGroup.open(raw, 'counter')];
    const tasks = async (role) =>
      (await describeStreams(rawGroup)).members.map(({ assignment }) => taskNames(assignment[role]));
    const write = () => kafka.topic('words').append(WORDS.map((value, index) => ({ value, partition: index % 2 })));
    const counts = () => pairsOf(kafka.topic('counts'));
    const counted = async (rounds) => {
      const expected = WORDS.flatMap((word) => Array.from({ length: rounds }, (_, round) => `${word} ${round + 1}`));
      await kafka.until(async () => (await counts()).length >= expected.length, PATIENCE);
      expect(await counts()).toEqual(expected);
    };

    const [doomed, survivor] = [await start('doomed'), await start('survivor')];
    await group.ready({ members: 2, ...PATIENCE });
    expect((await tasks('activeTasks')).flat().sort()).toEqual(['0_0', '0_1', '1_0', '1_1']);
    expect((await tasks('standbyTasks')).sort()).toEqual([['1_0'], ['1_1']]);
    await write();
    await counted(1);
    await group.rebalance();
    await write();
    await counted(2);

    await write();
    await doomed.crash();
    await write();
    await group.ready({ members: 1, ...PATIENCE });
    expect((await group.describe()).members).toMatchObject([
      { clientId: expect.stringContaining('survivor'), assignment: { words: [0, 1], [REPARTITION]: [0, 1] } },
    ]);
    await counted(4);
    await expect(group).toBeStable({ members: 1, ...PATIENCE });
    await expect(group).toHaveNoLag(PATIENCE);
    const changelog = await kafka.topic('counter-totals-changelog').records();
    expect(changelog.map(({ key }) => key).sort()).toEqual(WORDS.flatMap((word) => Array(4).fill(word)));
    await kafka.until(
      async () => (await kafka.topic(REPARTITION).partition(0).describe()).logStartOffset > 0,
      PATIENCE,
    );

    await survivor.stop();
    expect((await group.describe()).state).toBe('Empty');
  });

  test('joins and sums each order once when killed just before and just after a commit', async () => {
    const [customers, orders, sales, revenue] = ['customers', 'orders', 'sales', 'revenue'].map((name) =>
      kafka.topic(name),
    );
    const summed = async (expected) => {
      await kafka.until(async () => (await pairsOf(revenue)).length >= expected.length, PATIENCE);
      expect(await pairsOf(revenue)).toEqual(expected.toSorted());
    };
    const locate = async (key, value) => {
      await customers.append({ key, value });
      const table = kafka.topic('shop-regions-changelog');
      await kafka.until(async () => (await pairsOf(table)).includes(`${key} ${value}`), PATIENCE);
    };

    const shop = await spawnApp('Revenue.java', 'shop', { 'application.id': 'shop', 'session.timeout.ms': 10_000 });
    await Promise.all([locate('ada', 'north'), locate('bob', 'south')]);
    await orders.append([
      { key: 'ada', value: 1 },
      { key: 'stranger', value: 1000 },
      { key: 'bob', value: 2 },
    ]);
    await summed(['north 1', 'south 2']);

    /** Kills the app at the commit of the transaction in which the order changes a sum, and starts it again. */
    async function killAtCommit(phase, order) {
      const change = kafka.onResponse('Produce', { topic: 'shop-sums-changelog' }).hold();
      await orders.append(order);
      await change.reached(PATIENCE);
      kafka[phase]('EndTxn', { process: shop }).crash();
      await change.release();
      expect(await shop.exited(PATIENCE)).toBeNull();
      await shop.restart();
    }

    await killAtCommit('onRequest', { key: 'ada', value: 4 });
    await summed(['north 1', 'south 2', 'north 5']);
    await killAtCommit('onResponse', { key: 'bob', value: 8 });
    await summed(['north 1', 'south 2', 'north 5', 'south 10']);

    // Both the table and the sums are known only from their changelogs by now.
    await locate('ada', 'south');
    await orders.append({ key: 'ada', value: 16 });
    await summed(['north 1', 'south 2', 'north 5', 'south 10', 'south 26']);
    await orders.append({ key: 'bob', value: 32 });
    const sums = ['north 1', 'south 2', 'north 5', 'south 10', 'south 26', 'south 58'];
    await summed(sums);
    await shop.stop();

    expect(await pairsOf(sales)).toEqual([
      'ada north 1',
      'ada north 4',
      'ada south 16',
      'bob south 2',
      'bob south 32',
      'bob south 8',
    ]);
    const changelog = kafka.topic('shop-sums-changelog');
    expect(await pairsOf(changelog)).toEqual(sums.toSorted());
    // The restore had an aborted change to pass over.
    const written = await pairsOf(changelog, { isolation: 'read_uncommitted' });
    expect(written.filter((pair) => pair === 'north 5').length).toBeGreaterThan(1);
  });
});
