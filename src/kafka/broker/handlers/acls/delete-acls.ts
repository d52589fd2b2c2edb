import { Refusal } from '../../../cluster/controller/refusal.js';
import { atController } from '../../../cluster/security/acl/access.js';
import { codesOf, matches } from '../../../cluster/security/acl/filter.js';
import type { Uuid } from '../../../protocol/tables.js';
import { AnswerSize } from '../../answer-size.js';
import type { Handler } from '../../handler.js';
import { ACCEPTED, forward } from '../cluster/forward.js';
import { isUnreadable, MAX_CHANGES, refusalOfAll, UNREADABLE, unknownCode } from './checks.js';

const TOO_MANY = new Refusal('INVALID_REQUEST', `One request may delete ${MAX_CHANGES} ACLs.`);
/** Each filter is tried on each ACL. */
const MAX_COMPARISONS = 100_000_000;
const TOO_MANY_FILTERS = new Refusal('INVALID_REQUEST', 'kafka-double cannot try so many filters on so many ACLs.');

/** Every filter sees the ACLs as they were, so one that several match is listed under each. */
export const deleteAcls: Handler<'DeleteAcls'> = ({ filters }, context) => {
  if (filters.map(codesOf).some(isUnreadable)) return context.closeConnection(UNREADABLE);
  const refuse = (refusal: Refusal) => ({ filterResults: filters.map(() => ({ ...refusal })) });
  forward(
    context,
    (controller) => {
      const refusal = refusalOfAll(atController(controller, context), 'Alter');
      if (refusal) return refuse(refusal);
      const records = controller.image.acls.records();
      if (filters.length * records.length > MAX_COMPARISONS) return refuse(TOO_MANY_FILTERS);
      const doomed = new Set<Uuid>();
      const size = new AnswerSize();
      const filterResults = [];
      for (const filter of filters) {
        const matching = records.filter(({ acl }) => matches(filter, acl));
        for (const { id } of matching) doomed.add(id);
        const matchingAcls = matching.map(({ acl }) => ({ ...ACCEPTED, ...acl }));
        filterResults.push(size.add({ ...(unknownCode(codesOf(filter)) ?? ACCEPTED), matchingAcls }));
        if (doomed.size > MAX_CHANGES) return refuse(TOO_MANY);
        if (size.isTooLarge) return refuse(TOO_MANY_FILTERS);
      }
      controller.commit(records.flatMap(({ id }) => (doomed.has(id) ? { type: 'acl-removal', id } : [])));
      return { filterResults };
    },
    refuse,
  );
};
