import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { KRAFT_VERSION } from '../../../cluster/features.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { Handler } from '../../handler.js';
import { alterCluster } from './alter-cluster.js';

// The quorum has one voter, and there is no other controller to add, so each of these ends in a refusal.

export const CONTROLLER_LISTENER = 'CONTROLLER';

export const addRaftVoter: Handler<'AddRaftVoter'> = (request, context) => {
  const { voterId, listeners } = request;
  const unreachable = listeners.some(({ name }) => name.toUpperCase() === CONTROLLER_LISTENER)
    ? undefined
    : new Refusal('INVALID_REQUEST', `A voter needs a listener named ${CONTROLLER_LISTENER}.`);
  alterCluster(context, (controller) => {
    const refusal = voterRefusal(controller, request) ?? unreachable ?? staticQuorumRefusal(controller);
    if (refusal) return refusal;
    return voterId === controller.log.format.controllerId
      ? new Refusal('DUPLICATE_VOTER', `Node ${voterId} is a voter already.`)
      : new Refusal('REQUEST_TIMED_OUT', `No controller ${voterId} answers.`);
  });
};

export const removeRaftVoter: Handler<'RemoveRaftVoter'> = (request, context) => {
  alterCluster(
    context,
    (controller) =>
      voterRefusal(controller, request) ??
      staticQuorumRefusal(controller) ??
      new Refusal('VOTER_NOT_FOUND', `The only voter is ${controller.log.format.controllerId}, which must stay.`),
  );
};

function voterRefusal({ log }: Controller, request: RequestBody<'RemoveRaftVoter'>): Refusal | undefined {
  const { clusterId, voterId, voterDirectoryId } = request;
  if (clusterId !== null && clusterId !== log.format.clusterId) {
    return new Refusal('INCONSISTENT_CLUSTER_ID', `This is the cluster ${log.format.clusterId}, not ${clusterId}.`);
  }
  if (voterId >= 0 && voterDirectoryId !== ZERO_UUID) return undefined;
  return new Refusal('INVALID_REQUEST', 'A voter needs an id and a directory id.');
}

function staticQuorumRefusal({ image }: Controller): Refusal | undefined {
  if (image.featureLevels[KRAFT_VERSION]) return undefined;
  return new Refusal('UNSUPPORTED_VERSION', `The voters are fixed while ${KRAFT_VERSION} is 0.`);
}
