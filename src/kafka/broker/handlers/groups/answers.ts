import { type Asker, authorizedOperations, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';

/** The field that tells what the caller may do to a group, where the request asks for it. */
export function operationsOn(groupId: string, request: { includeAuthorizedOperations: boolean }, asker: Asker) {
  return request.includeAuthorizedOperations && { authorizedOperations: authorizedOperations(asker, onGroup(groupId)) };
}

/** The answer for a group whose description would give away a topic. */
export function withHiddenTopics(groupId: string) {
  const errorMessage = 'The group uses topics that this client may not describe.';
  return { groupId, errorCode: Errors.TOPIC_AUTHORIZATION_FAILED, errorMessage };
}

/** For a request that may be answered from several places, of which the first wins. */
export function once<T>(respond: (response: T) => void): (response: T) => void {
  let answered = false;
  return (response) => {
    if (answered) return;
    answered = true;
    respond(response);
  };
}
