import { updateFeatures as update } from '../../../cluster/controller/feature-control.js';
import { atController, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { Handler } from '../../handler.js';
import { ACCEPTED, forward } from '../cluster/forward.js';

/** Kafka's controller ignores version 0's `allowDowngrade`, so in that version every update is an upgrade. */
export const updateFeatures: Handler<'UpdateFeatures'> = ({ featureUpdates, validateOnly }, context) => {
  forward(
    context,
    (controller) => {
      const refusal =
        denial(atController(controller, context), 'Alter', CLUSTER) ?? update(controller, featureUpdates, validateOnly);
      if (refusal) return { ...refusal };
      return { ...ACCEPTED, results: featureUpdates.map(({ feature }) => ({ feature, errorMessage: 'NONE' })) };
    },
    (refusal) => ({ ...refusal }),
  );
};
