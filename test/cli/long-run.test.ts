import { queryObjects } from 'node:v8';
import { expect, test } from 'vitest';
import { dial, visit } from './support/clients.js';
import { controlled } from './support/run-command.js';

const VISITS = 40;
const MOST_ROUNDS = 8;
/** Anything that is kept for each visit, connection or request is at least one object. */
const LEAK = 0.9;
/** Kafka's bounds, drawn in so that a short run reaches them all. */
const BOUNDS = {
  'log.retention.ms': 600_000,
  'log.roll.ms': 600_000,
  'log.cleaner.delete.retention.ms': 600_000,
  'offsets.retention.minutes': 10,
  'producer.id.expiration.ms': 600_000,
  'transactional.id.expiration.ms': 600_000,
  'transaction.remove.expired.transaction.cleanup.interval.ms': 600_000,
  'max.incremental.fetch.session.cache.slots': 5,
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.num.partitions': 1,
  'share.coordinator.state.topic.num.partitions': 1,
};
const COORDINATOR_KEYS = ['group', 'transaction', 'share:AAAAAAAAAAAAAAAAAAAAAg:0'];

async function callOnce(address, api, request) {
  const client = await dial(address);
  await client.call(api, request);
  await client.hangUp();
}

/** How many more objects are alive after some visits than before them, by visit. */
async function growth(nameOf) {
  const settings = Object.entries(BOUNDS).flatMap(([key, value]) => ['--config', `${key}=${value}`]);
  const flags = ['--clock', 'manual', '--history-limit', '20', '--topic', 'orders', ...settings];
  const { brokers, post, remove } = await controlled(...flags);
  const [address] = brokers;
  for (const [keyType, key] of COORDINATOR_KEYS.entries()) {
    await callOnce(address, 'FindCoordinator', { keyType, coordinatorKeys: [key] });
  }
  await post('/v1/faults', { on: 'request', api: '*', match: { times: 'always' }, action: 'delay', by: 0 });

  let count = 0;
  async function liveObjectsAfter(visits) {
    for (let done = 0; done < visits; done++) {
      const name = nameOf(count++);
      const { id } = await post('/v1/faults', { on: 'request', api: 'EndTxn', action: 'hold' });
      await visit(address, { topic: 'orders', name, now: (await post('/v1/clock/advance', { by: 0 })).now });
      await remove(`/v1/faults/${id}`);
      await post('/v1/clock/advance', { by: '2m' });
      // Share groups never expire.
      await callOnce(address, 'DeleteGroups', { groupsNames: [`${name}-share`] });
    }
    await post('/v1/clock/advance', { by: '3h' });
    return queryObjects(Object, { format: 'count' });
  }
  const before = await liveObjectsAfter(VISITS);
  // Node's own objects come and go by the dozen. More visits thin those out, and never a leak.
  for (let round = 1; ; round++) {
    const perVisit = ((await liveObjectsAfter(VISITS)) - before) / (round * VISITS);
    if (perVisit < LEAK || round === MOST_ROUNDS) return perVisit;
  }
}

test.for([
  ['the same ids', () => 'app'],
  ['new ids', (count) => `app-${count}`],
])('clients that come and go under %s leave nothing behind', async ([, nameOf]) => {
  expect(await growth(nameOf)).toBeLessThan(LEAK);
});
