import { expect, test } from 'vitest';
import { alterConfigs, CLIENT_METRICS, GROUP, SET } from '../../../specs/support/configs.js';
import { RawClient } from '../../../specs/support/raw-client.js';
import { objectionTo } from '../../../specs/support/service/guard.js';
import { RawProducer } from '../../../specs/support/transactions.js';
import { parseAddress } from '../../../src/base/address.js';
import { cleanUp } from '../../../src/cli/conformance/service/clean-up.js';
import { Service } from '../../../src/cli/conformance/service/service.js';
import { createRequest } from '../../../src/kafka/protocol/apis.js';
import { cluster } from '../../api/support/cluster.js';

const THEIR_ID = 'AQIDBAUGBwgJCgsMDQ4PEA';
const [WHOLE, NOT_OWN] = [expect.stringContaining('whole cluster'), expect.stringContaining('did not make')];

test.for([
  ['Produce', { topicData: [{ name: 'a-tag' }] }, 9, undefined],
  ['Produce', { topicData: [{ name: 'a-tag' }, { name: 'orders' }] }, 9, NOT_OWN],
  ['Produce', { topicData: [{ topicId: THEIR_ID }] }, 13, NOT_OWN],
  ['Fetch', { topics: [{ topicId: THEIR_ID }] }, 13, NOT_OWN],
  ['DeleteTopics', { topicNames: ['orders'] }, 5, NOT_OWN],
  ['Metadata', { topics: [{ name: 'orders' }], allowAutoTopicCreation: false }, 4, undefined],
  ['Metadata', { topics: [{ name: 'orders' }] }, 1, NOT_OWN],
  ['JoinGroup', { groupId: 'billing' }, 9, NOT_OWN],
  ['OffsetCommit', { groupId: '' }, 9, NOT_OWN],
  ['InitProducerId', { transactionalId: 'billing' }, 4, NOT_OWN],
  ['CreateTopics', { topics: [{ name: 'a-tag', numPartitions: 5000 }], validateOnly: true }, 7, WHOLE],
  ['IncrementalAlterConfigs', { resources: [{ resourceType: 4 }], validateOnly: true }, 1, WHOLE],
  ['ElectLeaders', { topicPartitions: null }, 2, WHOLE],
  ['DeleteAcls', { filters: [{ resourceNameFilter: null }] }, 3, NOT_OWN],
  ['UnregisterBroker', { brokerId: 99 }, 0, WHOLE],
])('the guard on %s %j', ([api, body, version, objection]) => {
  const request = createRequest(api, body, { version });
  expect(objectionTo(request, 'tag', new Map([[THEIR_ID, 'orders']]))).toEqual(objection);
});

test('the clean-up takes what has the tag, also while it is in use, and leaves the rest', async () => {
  const kafka = await cluster({ clock: 'real' });
  const raw = new RawClient(kafka);
  for (const name of ['ours-tag', 'theirs']) {
    await kafka.createTopic(name);
    const coordinator = await raw.coordinatorOf('group', name);
    const join = { memberId: name, rebalanceTimeoutMs: 60_000, subscribedTopicNames: [name], topicPartitions: [] };
    await coordinator.call('ConsumerGroupHeartbeat', { groupId: name, ...join });
    await alterConfigs(coordinator, GROUP, name, [[SET, 'consumer.heartbeat.interval.ms', '7000']]);
    await alterConfigs(coordinator, CLIENT_METRICS, name, [[SET, 'metrics', '*']]);
    await (await RawProducer.start(raw, name)).send(name, 'a');
  }

  const service = await Service.find([parseAddress(kafka.brokers[0])], {});
  expect(await cleanUp(service, 'tag')).toEqual({ deleted: '1 topic and 1 group', left: [] });

  const broker = await raw.connect();
  const { configResources } = await broker.call('ListConfigResources', { resourceTypes: [2, CLIENT_METRICS, GROUP] });
  const names = configResources.map(({ resourceName }) => resourceName).filter((name) => !name.startsWith('__'));
  expect(names).toEqual(['theirs', 'theirs', 'theirs']);
  expect((await broker.call('ListGroups', {})).groups).toMatchObject([{ groupId: 'theirs' }]);
  const { transactionStates } = await broker.call('ListTransactions', { stateFilters: ['Ongoing'] });
  expect(transactionStates).toMatchObject([{ transactionalId: 'theirs' }]);
});
