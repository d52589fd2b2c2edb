import { Refusal } from '../../../cluster/controller/refusal.js';
import { CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import { SCRAM } from '../../../cluster/security/scram/scram.js';
import type { Handler } from '../../handler.js';
import { withRepeats } from '../cluster/forward.js';

export const describeUserScramCredentials: Handler<'DescribeUserScramCredentials'> = ({ users }, context) => {
  const denied = denial(context, 'Describe', CLUSTER);
  if (denied) {
    context.respond({ ...denied, results: users?.map(() => ({ ...denied })) ?? [] });
    return;
  }
  const { credentials } = context.broker.metadata;
  const names = users?.length ? users.map(({ name }) => name) : credentials.scramUsers();
  const results = withRepeats(names, String).map(({ item: user, repeated }) => {
    if (repeated) return { user, ...new Refusal('DUPLICATE_RESOURCE', `The request names '${user}' more than once.`) };
    const own = credentials.scram(user);
    if (!own) return { user, ...new Refusal('RESOURCE_NOT_FOUND', `The user '${user}' has no SCRAM credential.`) };
    return {
      user,
      credentialInfos: [...own].map(([mechanism, { iterations }]) => ({
        mechanism: SCRAM[mechanism].type,
        iterations,
      })),
    };
  });
  context.respond({ results });
};
