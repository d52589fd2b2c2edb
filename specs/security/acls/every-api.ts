import { describe, expect } from 'vitest';
import { apiName } from '../../../src/kafka/protocol/apis.js';
import { test } from './cluster.js';
import { FILTERED, OPEN, PERMISSIONS } from './permissions.js';
import { denialsIn, errorsIn } from './users.js';

const ERRORS = {
  topic: 'TOPIC_AUTHORIZATION_FAILED',
  group: 'GROUP_AUTHORIZATION_FAILED',
  cluster: 'CLUSTER_AUTHORIZATION_FAILED',
  transactionalId: 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
  user: 'DELEGATION_TOKEN_AUTHORIZATION_FAILED',
};

const cases = PERMISSIONS.map(([api, needs, request, options = {}]) => {
  const title = `${api}${options.version ? ` v${options.version}` : ''} takes ${needs}`;
  return [title, { api, needs: needs.split(', ').map((need) => need.split(' ')), request, ...options }];
});

/** The nearest permission that must not be enough. */
function weakerThan(operation) {
  if (operation === 'Describe') return 'DescribeConfigs';
  return operation === 'AlterConfigs' ? 'DescribeConfigs' : 'Describe';
}

describe.concurrent('every API', () => {
  test('says how it is authorised', async ({ admin }) => {
    const served = (await admin.call('ApiVersions', {}, 0)).apiKeys.map(({ apiKey }) => apiName(apiKey));
    const accountedFor = [...PERMISSIONS.map(([api]) => api), ...FILTERED, ...OPEN];
    expect(served.filter((api) => !accountedFor.includes(api))).toEqual([]);
  });

  test.for(cases)('%s', async ([, spec], { raw, admin, user, newTopic, groupId, name }) => {
    const names = { ...(await newTopic()), groupId, transactionalId: name('transaction') };
    const resources = { ...names, group: groupId, user: 'User:owner' };
    const denials = async () => denialsIn(await user.call(spec.api, spec.request(names, user), spec.version));
    if (spec.prepare) await raw.retry(async () => errorsIn(await spec.prepare(admin, names)).length === 0);

    for (const [operation, kind] of spec.needs) {
      const error = spec.error ?? ERRORS[kind];
      await user.allow(weakerThan(operation), kind, resources[kind]);
      expect(await denials()).toEqual([error]);
      await user.allow(operation, kind, resources[kind]);
      // The controller may hear of an ACL after the broker.
      await raw.retry(async () => !(await denials()).includes(error));
    }
    expect(await denials()).toEqual([]);
  });
});
