import { expect, onTestFinished, test } from 'vitest';
import { describeQuorum } from '../../../../specs/support/admin.js';
import { alterConfigs, BROKER, DELETE, describeConfigs, LOGGERS, SET } from '../../../../specs/support/configs.js';
import { RawClient } from '../../../../specs/support/raw-client.js';
import { startKafka, UnsupportedOnTargetError } from '../../../../src/index.js';
import { cluster } from '../../support/cluster.js';

async function start(options) {
  const kafka = await cluster(options);
  const raw = new RawClient(kafka);
  onTestFinished(() => raw.close());
  return { kafka, raw, connection: await raw.connect() };
}

test('the metadata log tells of ACLs', async () => {
  const acls = [{ user: 'User:alice', allow: 'Read', topic: 'orders' }];
  const { kafka, connection } = await start({ security: { acls, superUsers: ['ANONYMOUS'] } });
  const anything = {
    resourceTypeFilter: 1,
    resourceNameFilter: null,
    patternTypeFilter: 1,
    operation: 1,
    permissionType: 1,
  };
  await connection.call('DeleteAcls', { filters: [{ ...anything, principalFilter: null, hostFilter: null }] });
  const [added, removed] = (await kafka.controller.metadataLog()).filter(({ type }) => type.includes('AccessControl'));
  expect(added).toMatchObject({
    type: 'AccessControlEntryRecord',
    principal: 'User:alice',
    resourceName: 'orders',
    operation: 3,
  });
  expect(removed).toEqual({ type: 'RemoveAccessControlEntryRecord', id: added.id });
});

test('the metadata log is a copy, and needs a controller that the test runs', async () => {
  const { kafka } = await start({ brokers: [0, 5], topics: { orders: { replicas: [[0, 5]] } } });
  const partition = async () => (await kafka.controller.metadataLog()).find(({ type }) => type === 'PartitionRecord');
  (await partition()).replicas.reverse();
  expect((await partition()).replicas).toEqual([0, 5]);

  const other = await cluster({ brokers: [0, 5], clock: 'real' });
  const [target] = other.brokers;
  await expect((await cluster({ target, brokers: [0, 5] })).controller.metadataLog()).rejects.toThrow(
    UnsupportedOnTargetError,
  );
  await expect(startKafka({ target, brokers: [1, 2] })).rejects.toThrow('it has [0, 5]');
  await kafka.controller.stop();
  await expect(kafka.controller.metadataLog()).rejects.toThrow('The controller is down');
});

test('a broker that is cut off is no observer of the quorum', async () => {
  const { kafka, connection } = await start({ brokers: 2 });
  await kafka.broker(2).isolate('brokers');
  expect((await describeQuorum(connection)).observers).toMatchObject([{ replicaId: 1 }]);
});

test('log levels need no controller, are inherited once deleted, and end with the broker', async () => {
  const { kafka, raw, connection } = await start();
  const level = async (via) => (await describeConfigs(via, LOGGERS, '1')).configs['kafka.request.logger'].value;
  await kafka.controller.stop();
  const changes = [
    [SET, 'kafka', 'TRACE'],
    [DELETE, 'kafka.request.logger'],
  ];
  expect(await alterConfigs(connection, LOGGERS, '1', changes)).toBe('NONE');
  expect(await alterConfigs(connection, BROKER, '1', [[SET, 'num.partitions', '2']])).toBe('INVALID_REQUEST');
  expect(await level(connection)).toBe('TRACE');
  await kafka.controller.restart();
  await kafka.broker(1).stop();
  await kafka.broker(1).restart();
  expect(await level(await raw.connect())).toBe('WARN');
});
