import { createRequest, stableVersions } from '../../../src/kafka/protocol/apis.js';
import { decodeResponse, encodeRequest } from '../../../src/kafka/protocol/frames.js';

const VERSION_AT = 6;

/** What can come of a request besides a response. Each is compared like one. */
export const CLOSED = 'the connection closed';
export const SILENCE = 'no response, and the connection stays open';
export const WAITING = 'no answer yet';

/** These wait for other members, so the sequence goes on without their answers. */
export const mayPark = ({ api }) => api === 'JoinGroup' || api === 'SyncGroup';

/** One request on one side. `answer` is the decoded body once it has come, or one of the words above. */
export class Exchange {
  answer = WAITING;
  #resolve;
  done = new Promise((resolve) => {
    this.#resolve = resolve;
  });

  constructor(actor, api, version, draft) {
    Object.assign(this, { actor, api, version });
    // Kafka advertises versions of Produce that no longer have a schema, and judges them by the header alone.
    const request = createRequest(api, draft, { version: Math.max(version, stableVersions(api)[0]), clientId: actor });
    this.body = request.body;
    this.frame = encodeRequest(request);
    this.frame.writeInt16BE(version, VERSION_AT);
  }

  get isAnswered() {
    return this.answer !== WAITING;
  }

  get hasBody() {
    return typeof this.answer !== 'string';
  }

  settle(answer) {
    this.answer = answer;
    this.#resolve();
  }

  receive(frame) {
    try {
      this.settle(decodeResponse(this.api, this.version, frame).body);
    } catch (error) {
      this.settle(`a response that cannot be read: ${error.message}`);
    }
  }
}
