import type { Controller } from '../../../cluster/controller/controller.js';
import type { Refusal } from '../../../cluster/controller/refusal.js';
import { atController, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { RequestContext } from '../../handler.js';
import { ACCEPTED, forward } from '../cluster/forward.js';

/** Has the controller make a change that needs the right to alter the cluster, and has one error for an answer. */
export function alterCluster(
  context: RequestContext<'AddRaftVoter' | 'RemoveRaftVoter' | 'UnregisterBroker'>,
  change: (controller: Controller) => Refusal | undefined,
): void {
  forward(
    context,
    (controller) => ({
      ...(denial(atController(controller, context), 'Alter', CLUSTER) ?? change(controller) ?? ACCEPTED),
    }),
    (refusal) => ({ ...refusal }),
  );
}
