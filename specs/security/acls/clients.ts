import kafkajs from 'kafkajs';
import { describe, expect } from 'vitest';
import { test } from './cluster.js';
import { connected, consume, libraries } from './signed-in.js';

const [TOPIC_DENIED, TRANSACTION_DENIED] = [29, 53];

/** The code that a library gives its caller, or 0. */
const codeOf = (promise) =>
  promise.then(
    () => 0,
    (error) => error.cause?.code ?? error.code,
  );

describe.for(libraries)('$library under ACLs', ({ library, open }) => {
  const runAs = (kafka, user, app) =>
    kafka.run(({ clientSettings }) => app(open(clientSettings({ user: user.name })))).result();

  test('produces and consumes with the usual permissions, and no more', async ({ kafka, user, newTopic, groupId }) => {
    const [{ topic }, { topic: readOnly }] = [await newTopic('orders'), await newTopic('audit')];
    await user.allow('Write', 'topic', topic);
    await user.allow('Read', 'topic', '*');
    await user.allow('Read', 'group', groupId);
    const outcome = await runAs(kafka, user, async (client) => {
      const codes = await connected(client.producer(), async (producer) => [
        await codeOf(producer.send({ topic, messages: [{ value: 'a' }] })),
        await codeOf(producer.send({ topic: readOnly, messages: [{ value: 'b' }] })),
      ]);
      return [codes, await consume(await client.consumer(groupId, topic), 1)];
    });
    expect(outcome).toEqual([[0, TOPIC_DENIED], ['a']]);
    expect(await kafka.topic(readOnly).records()).toEqual([]);
  });

  test('commits a transaction only under an id that it may use', async ({ kafka, raw, user, newTopic, name }) => {
    const { topic } = await newTopic();
    await raw.as('admin').coordinatorOf('transaction', name('mine'));
    await user.allow('Write', 'topic', topic);
    await user.allow('Write', 'transactionalId', name('mine'));
    await user.allow('Describe', 'transactionalId', name('theirs'));
    const transact = (client, transactionalId) =>
      connected(client.producer({ transactionalId }), async (producer) => {
        const transaction = await producer.transaction();
        await transaction.send({ topic, messages: [{ value: transactionalId }] });
        await transaction.commit();
      });
    const codes = await runAs(kafka, user, async (client) => [
      await codeOf(transact(client, name('theirs'))),
      await codeOf(transact(client, name('mine'))),
    ]);
    expect(codes).toEqual([TRANSACTION_DENIED, 0]);
    await expect(kafka.topic(topic)).toHaveRecords([{ value: name('mine') }], { quiet: 0 });
  });

  test("is refused another's offsets", async ({ kafka, user, groupId }) => {
    const fetching = (client) => connected(client.admin(), (admin) => admin.fetchOffsets({ groupId }));
    // kafkajs keeps the reason to itself.
    const message = { kafkajs: 'Failed to find group coordinator', confluent: /authorization failed/i }[library];
    await expect(runAs(kafka, user, fetching)).rejects.toThrow(message);
  });
});

test('kafkajs creates, describes and deletes an ACL', async ({ kafka, raw, user, name }) => {
  const acl = {
    resourceType: kafkajs.AclResourceTypes.TOPIC,
    resourceName: name('topic'),
    resourcePatternType: kafkajs.ResourcePatternTypes.PREFIXED,
    principal: user.principal,
    host: '*',
    operation: kafkajs.AclOperationTypes.READ,
    permissionType: kafkajs.AclPermissionTypes.ALLOW,
  };
  const asAdmin = (use) =>
    kafka
      .run(({ clientSettings }) => connected(libraries[0].open(clientSettings({ user: 'admin' })).admin(), use))
      .result();
  await asAdmin((admin) => admin.createAcls({ acl: [acl] }));
  await raw.retry(async () => (await user.operationsOn(`${name('topic')}-a`)).includes('Read'));
  const { resources } = await asAdmin((admin) => admin.describeAcls(acl));
  expect(resources).toMatchObject([{ resourceName: name('topic'), acls: [{ principal: user.principal }] }]);
  const { filterResponses } = await asAdmin((admin) => admin.deleteAcls({ filters: [acl] }));
  expect(filterResponses[0].matchingAcls).toMatchObject([acl]);
});
