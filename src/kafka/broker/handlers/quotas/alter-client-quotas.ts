import { Refusal } from '../../../cluster/controller/refusal.js';
import { type Alteration, invalidQuota, planAlteration } from '../../../cluster/security/quota/alteration.js';
import type { QuotaRecord } from '../../../cluster/security/quota/quota-store.js';
import type { Handler } from '../../handler.js';
import { ACCEPTED, forwardIfAllowed } from '../cluster/forward.js';

const REPEATED = invalidQuota('The request names this entity more than once.');

export const alterClientQuotas: Handler<'AlterClientQuotas'> = ({ entries, validateOnly }, context) => {
  forwardIfAllowed(
    { action: 'AlterConfigs' },
    context,
    (controller) => {
      const records: QuotaRecord[] = [];
      const results = new Map<string, Pick<Alteration, 'entity'> & (Refusal | typeof ACCEPTED)>();
      for (const entry of entries) {
        // Of a type that comes twice, the last name counts.
        const entity = [...new Map(entry.entity.map((part) => [part.entityType, part])).values()];
        const key = JSON.stringify(entity.map(({ entityType, entityName }) => [entityType, entityName]).sort());
        // An entity that comes again is reported as failed, yet Kafka makes its first changes.
        const plan = results.has(key) ? REPEATED : planAlteration(controller.image.quotas, { ...entry, entity });
        if (!(plan instanceof Refusal)) records.push(...plan);
        results.set(key, { entity, ...(plan instanceof Refusal ? plan : ACCEPTED) });
      }
      if (!validateOnly) controller.commit(records);
      return { entries: [...results.values()] };
    },
    (refusal) => ({ entries: entries.map(({ entity }) => ({ entity, ...refusal })) }),
  );
};
