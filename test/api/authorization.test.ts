import { describe, expect, test } from 'vitest';
import { joinConsumers, newTopics, produce } from '../../specs/security/acls/requests.js';
import { errorsIn } from '../../specs/security/acls/users.js';
import { RawClient } from '../../specs/support/raw-client.js';
import { STANDARD_AUTHORIZER } from '../../src/kafka/cluster/security/acl/authorizer.js';
import { cluster } from './support/cluster.js';

// What only the double can show of ACLs and quotas: held metadata, long times, and the harness's own standing.

const DENIED = ['TOPIC_AUTHORIZATION_FAILED'];
const OPERATOR = { user: '*', allow: ['Alter', 'AlterConfigs'], cluster: true };

const allowAll = (connection, resourceName) => {
  const acl = { resourceType: 2, resourceName, resourcePatternType: 3, principal: 'User:*', host: '*' };
  return connection.call('CreateAcls', { creations: [{ ...acl, operation: 2, permissionType: 3 }] });
};

const setQuota = (connection, key, value) => {
  const entries = [{ entity: [{ entityType: 'user', entityName: null }], ops: [{ key, value }] }];
  return connection.call('AlterClientQuotas', { entries });
};

const lookUp = async (connection, name) =>
  errorsIn(await connection.call('Metadata', { topics: [{ name }], allowAutoTopicCreation: false }));

describe('ACLs', () => {
  test('are turned on by the setting alone, and never stop the handles', async () => {
    const kafka = await cluster({ config: { 'authorizer.class.name': STANDARD_AUTHORIZER } });
    await kafka.topic('orders').append({ value: 'a' });
    expect(await kafka.topic('orders').records()).toMatchObject([{ value: 'a' }]);
    expect(await lookUp(await new RawClient(kafka).connect(), 'orders')).toEqual(DENIED);
  });

  test('outlive a crash, as quotas do', async () => {
    const acls = [OPERATOR, { user: 'ANONYMOUS', allow: 'Write', topic: 'orders' }];
    const kafka = await cluster({ topics: { orders: {}, payroll: {} }, security: { acls } });
    await setQuota(await new RawClient(kafka).connect(), 'producer_byte_rate', 1);
    await kafka.broker(1).crash();
    await kafka.broker(1).restart();
    const connection = await new RawClient(kafka).connect();
    expect([await lookUp(connection, 'orders'), await lookUp(connection, 'payroll')]).toEqual([[], DENIED]);
    expect((await connection.call('Produce', produce({ topic: 'orders' }), 12)).throttleTimeMs).toBeGreaterThan(0);
  });

  test('reach a broker with its metadata, while the controller judges by its own', async () => {
    const kafka = await cluster({ topics: { orders: {} }, security: { acls: [OPERATOR] } });
    const connection = await new RawClient(kafka).connect();
    const lag = kafka.onStep('metadata', { broker: 1 }).hold();
    await allowAll(connection, '*');
    expect(await lookUp(connection, 'orders')).toEqual(DENIED);
    expect(errorsIn(await connection.call('CreateTopics', newTopics('invoices')))).toEqual([]);
    await lag.release();
    expect(await lookUp(connection, 'orders')).toEqual([]);
  });

  test('reach a regular expression at its next refresh', async () => {
    const acls = [OPERATOR, { user: '*', allow: 'Read', group: 'billing' }, { user: '*', allow: 'Read', topic: 'a' }];
    const config = { 'group.consumer.regex.refresh.interval.ms': 60_000 };
    const kafka = await cluster({ topics: { a: {}, b: {} }, config, security: { acls } });
    const connection = await new RawClient(kafka).coordinatorOf('group', 'billing');
    const joining = joinConsumers({ groupId: 'billing' }, { subscribedTopicRegex: '.' });
    let { memberEpoch } = await connection.call('ConsumerGroupHeartbeat', joining);
    await allowAll(connection, 'b');
    const topicCounts = [];
    for (let beat = 0; beat < 4; beat++) {
      await kafka.clock.advance('25s');
      const response = await connection.call('ConsumerGroupHeartbeat', { ...joining, memberEpoch });
      memberEpoch = response.memberEpoch;
      topicCounts.push(response.assignment.topicPartitions.length);
    }
    expect(topicCounts).toEqual([1, 1, 1, 2]);
  });
});

describe('quotas', () => {
  test('mute a connection for exactly the time that they name', async () => {
    const kafka = await cluster({ topics: { orders: {} } });
    const connection = await new RawClient(kafka).connect();
    await setQuota(connection, 'producer_byte_rate', 1);
    const { throttleTimeMs } = await connection.call('Produce', produce({ topic: 'orders' }), 12);
    const next = connection.send('ApiVersions', {}, 0);
    await kafka.clock.advance(throttleTimeMs - 5);
    expect(next.answered).toBe(false);
    await kafka.clock.advance(10);
    expect(next.answered).toBe(true);
  });

  test('leave the handles alone', async () => {
    const kafka = await cluster();
    const connection = await new RawClient(kafka).connect();
    for (const key of ['producer_byte_rate', 'consumer_byte_rate', 'controller_mutation_rate'])
      await setQuota(connection, key, 1);
    await kafka.createTopic('wide', { partitions: 50 });
    const topic = await kafka.createTopic('orders');
    await topic.append({ value: 'a'.repeat(1000) });
    expect(await topic.records()).toHaveLength(1);
  });
});
