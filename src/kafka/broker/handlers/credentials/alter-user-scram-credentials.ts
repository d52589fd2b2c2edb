import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { atController, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { CredentialRecord } from '../../../cluster/security/credentials.js';
import {
  credentialOf,
  MAX_ITERATIONS,
  MIN_ITERATIONS,
  scramMechanismOf,
} from '../../../cluster/security/scram/scram.js';
import type { RequestBody } from '../../../protocol/apis.js';
import type { Handler } from '../../handler.js';
import { ACCEPTED, forward } from '../cluster/forward.js';

type Change = RequestBody<'AlterUserScramCredentials'>['deletions' | 'upsertions'][number];

const REPEATED = new Refusal('DUPLICATE_RESOURCE', 'A request may change only one credential of each user.');
const EMPTY_PASSWORD = new Refusal('UNKNOWN_SERVER_ERROR', null);

export const alterUserScramCredentials: Handler<'AlterUserScramCredentials'> = ({ deletions, upsertions }, context) => {
  const changes = [...deletions, ...upsertions];
  const refuse = (refusal: Refusal) => ({
    results: [...new Set(changes.map(({ name }) => name))].sort().map((user) => ({ user, ...refusal })),
  });
  forward(
    context,
    (controller) => {
      const denied = denial(atController(controller, context), 'Alter', CLUSTER);
      if (denied) return refuse(denied);
      const outcomes = new Map<string, CredentialRecord | Refusal>();
      for (const change of changes) {
        const earlier = outcomes.get(change.name);
        // An empty password is found out last, when the repeats are known.
        if (!(earlier instanceof Refusal) || earlier === EMPTY_PASSWORD)
          outcomes.set(change.name, earlier ? REPEATED : plan(controller, change));
      }
      controller.commit([...outcomes.values()].flatMap((outcome) => (outcome instanceof Refusal ? [] : [outcome])));
      return {
        results: [...outcomes].map(([user, outcome]) => ({
          user,
          ...(outcome instanceof Refusal ? outcome : ACCEPTED),
        })),
      };
    },
    refuse,
  );
};

function plan({ image }: Controller, change: Change): CredentialRecord | Refusal {
  const user = change.name;
  const mechanism = scramMechanismOf(change.mechanism);
  if (user === '') return new Refusal('UNACCEPTABLE_CREDENTIAL', 'A user needs a name.');
  if (!mechanism)
    return new Refusal('UNSUPPORTED_SASL_MECHANISM', `No SCRAM mechanism has the type ${change.mechanism}.`);
  const record = { type: 'scram-credential', user, mechanism } as const;
  if (!('salt' in change)) {
    if (image.credentials.scram(user)?.has(mechanism)) return { ...record, credential: null };
    return new Refusal('RESOURCE_NOT_FOUND', `The user '${user}' has no ${mechanism} credential.`);
  }
  if (change.iterations < MIN_ITERATIONS || change.iterations > MAX_ITERATIONS) {
    return new Refusal('UNACCEPTABLE_CREDENTIAL', `Iterations must be from ${MIN_ITERATIONS} to ${MAX_ITERATIONS}.`);
  }
  if (change.saltedPassword.length === 0) return EMPTY_PASSWORD;
  return { ...record, credential: credentialOf(mechanism, { ...change, salt: Buffer.from(change.salt) }) };
}
