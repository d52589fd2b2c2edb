import type { Peer, Upstream } from '../../intercept/kafka/backend.js';
import { BrokerConnection } from '../../kafka/broker/connection.js';
import type { Blueprint } from '../../kafka/cluster/blueprint.js';
import { Cluster } from '../../kafka/cluster/cluster.js';
import { BrokerConfig } from '../../kafka/cluster/config/broker-config.js';
import type { Environment } from '../../kafka/cluster/environment.js';
import { appointLeader } from '../../kafka/cluster/groups/classic/appoint-leader.js';
import { storageAccess } from '../../kafka/cluster/replication/storage-access.js';
import { NO_SECURITY, type Security } from '../../kafka/cluster/security/listeners.js';
import { credentialOf, initialScramPasswords } from '../../kafka/cluster/security/scram/scram.js';
import { SIZE_FIELD_BYTES } from '../../kafka/protocol/frames.js';
import type { Target } from '../target.js';
import { doubleMachines } from './double-machines.js';

/** `flush` plays out the tasks that the model has deferred. */
export function doubleTarget(blueprint: Blueprint, environment: Environment, flush: () => void): Target {
  const cluster = new Cluster(blueprint, environment);
  flush();
  const { security = NO_SECURITY } = blueprint;
  addScramUsers(cluster, security.users);
  flush();

  const connections = new Set<BrokerConnection>();

  function connect(brokerId: number, peer: Peer): Upstream {
    const broker = cluster.broker(brokerId);
    const connection = broker && new BrokerConnection(broker, peer, security);
    if (connection) connections.add(connection);
    else environment.clock.defer(() => peer.closed('the broker is down'));
    connection?.onDisconnect(() => connections.delete(connection));
    return {
      send: (request, frame, done) => connection?.handle(request, done, frame && frame.length - SIZE_FIELD_BYTES),
      sendUnreadable: (bytes, done) => connection?.handleUnreadable(bytes, done),
      close: () => connection?.close(),
    };
  }

  return {
    kind: 'double',
    brokerIds: blueprint.brokerIds,
    maxRequestBytes: new BrokerConfig(blueprint.config).get('socket.request.max.bytes'),
    machines: doubleMachines(cluster, flush),
    accepts: (brokerId) => cluster.broker(brokerId) !== undefined,
    onBrokersChanged: (listener) => cluster.onBrokersChanged(listener),
    connect,
    cutWaiting(reason) {
      for (const connection of [...connections]) connection.cutIfWaiting(reason);
    },
    storage: storageAccess(cluster, flush),
    appointGroupLeader(coordinatorId, groupId, memberId) {
      const errorCode = appointLeader(cluster.broker(coordinatorId)?.groups, groupId, memberId);
      flush();
      return errorCode;
    },
    stop: async () => cluster.stop(),
  };
}

function addScramUsers(cluster: Cluster, users: Security['users']): void {
  const records = initialScramPasswords(users).map(({ user, mechanism, salted }) => {
    return { type: 'scram-credential', user, mechanism, credential: credentialOf(mechanism, salted) } as const;
  });
  if (records.length === 0) return;
  cluster.broker(Number(cluster.blueprint.brokerIds[0]))?.controller.ask(
    (controller) => controller.commit(records),
    () => {},
  );
}
