import { OFFSETS_TOPIC, SHARE_STATE_TOPIC, TRANSACTION_STATE_TOPIC } from '../../../cluster/coordinator-host.js';
import { autoCreateTopic, coordinatorFor } from '../../../cluster/internal-topics.js';
import { CLUSTER, denial, onGroup, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { isCoordinatorKey } from '../../../cluster/share/state/state-records.js';
import { Errors, errorName } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

const FIRST_VERSION_WITH_BATCHES = 4;
const FIRST_VERSION_WITH_SHARE_KEYS = 6;
const TOPICS_BY_KEY_TYPE = [OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC, SHARE_STATE_TOPIC] as const;
const UNKNOWN_KEY_TYPE = { errorMessage: 'The key type must be 0 (group), 1 (transaction) or 2 (share).' };
const NO_NODE = { nodeId: -1, host: '', port: -1 };

export const findCoordinator: Handler<'FindCoordinator'> = (request, context) => {
  const { broker } = context;
  const topic = TOPICS_BY_KEY_TYPE[request.keyType];

  function denialOf(key: string) {
    if (topic === OFFSETS_TOPIC) return denial(context, 'Describe', onGroup(key));
    if (topic === TRANSACTION_STATE_TOPIC) return denial(context, 'Describe', onTransactionalId(key));
    return topic && context.version >= FIRST_VERSION_WITH_SHARE_KEYS && denial(context, 'ClusterAction', CLUSTER);
  }

  function find(key: string) {
    const denied = denialOf(key);
    if (denied) return { errorCode: denied.errorCode, ...NO_NODE };
    const isShareKey = context.version >= FIRST_VERSION_WITH_SHARE_KEYS && isCoordinatorKey(key);
    if (!topic || (topic === SHARE_STATE_TOPIC && !isShareKey))
      return { errorCode: Errors.INVALID_REQUEST, ...NO_NODE };
    if (!broker.metadata.topic(topic)) autoCreateTopic(broker, topic, context.caller.owner);
    const nodeId = coordinatorFor(broker, topic, key)?.id;
    if (nodeId === undefined) return { errorCode: Errors.COORDINATOR_NOT_AVAILABLE, ...NO_NODE };
    return { errorCode: Errors.NONE, nodeId, ...context.addressOf(nodeId) };
  }

  if (context.version >= FIRST_VERSION_WITH_BATCHES) {
    context.respond({
      coordinators: request.coordinatorKeys.map((key) => ({ key, ...find(key), ...(!topic && UNKNOWN_KEY_TYPE) })),
    });
  } else {
    const found = find(request.key);
    context.respond({ ...found, errorMessage: errorName(found.errorCode) });
  }
};
