import { expect, test } from 'vitest';
import { Random } from '../../../../../src/base/random.js';
import { BrokerConnection } from '../../../../../src/kafka/broker/connection.js';
import { shareHandlers } from '../../../../../src/kafka/broker/handlers/share/index.js';
import { Cluster } from '../../../../../src/kafka/cluster/cluster.js';
import { createRequest } from '../../../../../src/kafka/protocol/apis.js';
import { errorName } from '../../../../../src/kafka/protocol/error-codes.js';
import { Scheduler } from '../../../../../src/sim/events/scheduler.js';

function startBroker({ config = {}, features = {} }) {
  const clock = new Scheduler(0);
  const steps = { pass: (_step, proceed) => proceed() };
  const environment = { clock, random: new Random(1), steps, owners: new Map(), emit() {} };
  const cluster = new Cluster({ brokerIds: [1], config, racks: new Map(), features }, environment);
  clock.flush();
  return cluster.broker(1);
}

test.for(Object.keys(shareHandlers))('%s is refused while share.version is 0', (api) => {
  const connection = new BrokerConnection(startBroker({ features: { 'share.version': 0 } }), {
    owner: { presence: 'simulated' },
  });
  const errors = [];
  const request = createRequest(api, { groupId: 'workers', groupIds: ['workers'], groups: [{ groupId: 'workers' }] });
  connection.handle(request, ({ body }) => errors.push(errorName(body.errorCode ?? body.groups[0].errorCode)));
  expect(errors).toEqual(['UNSUPPORTED_VERSION']);
});

test('a broker does not start with a lock that is shorter than its own minimum', () => {
  expect(() => startBroker({ config: { 'group.share.record.lock.duration.ms': '2000' } })).toThrow(
    '"group.share.min.record.lock.duration.ms" (15000)',
  );
});
