import { History } from '../../../src/history/history.js';
import { createRequest, createResponse } from '../../../src/kafka/protocol/apis.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';

export const START = 1_700_000_000_000;

/** A batch with a record for each key, as a client sends it or, given `baseOffset`, as a broker serves it. */
export function batchOf(keys, { baseOffset = 0, value = 'v', timestamp = START, ...options } = {}) {
  const records = keys.map((key) => ({
    timestamp,
    key: key === null ? null : Buffer.from(key),
    value: Buffer.from(value),
  }));
  return buildBatch(records, options).stamped({ baseOffset, leaderEpoch: 0 }).bytes;
}

/** Tells a history what the network would, with no cluster behind it. */
export class Script {
  time = START;
  history = new History(() => this.time);
  #connections = 0;

  connect({ process = undefined, clientId = 'app', broker = 1 } = {}) {
    const link = { id: ++this.#connections, broker, process, clientId, incarnation: undefined, isOpen: true };
    const { traffic } = this.history;
    traffic.opened(link);
    let correlationId = 0;

    const send = (api, draft, version = undefined) => {
      const request = createRequest(api, draft, { clientId, correlationId: ++correlationId, version });
      traffic.requested(link, request);
      let outcome;
      return {
        apply(answer) {
          outcome = answer && createResponse(request, answer);
          traffic.applied(link, request, outcome);
          return this;
        },
        respond: (answer = undefined) =>
          traffic.responded(link, request, answer ? createResponse(request, answer) : outcome),
      };
    };
    const call = (api, draft, answer = {}, version = undefined) => send(api, draft, version).apply(answer).respond();

    return {
      send,
      call,
      produce: (topic, batch, baseOffset) =>
        call('Produce', produceOf(topic, batch), producedAt(topic, { baseOffset }), 9),
      fetch: (topic, fetchOffset, records) =>
        call(
          'Fetch',
          { topics: [{ topic, partitions: [{ fetchOffset }] }] },
          { responses: [{ topic, partitions: [{ records }] }] },
          11,
        ),
      commit(groupId, name, committedOffset) {
        const topics = [{ name, partitions: [{ committedOffset }] }];
        call('OffsetCommit', { groupId, topics }, { topics }, 8);
      },
      join: (groupId, memberId) =>
        call('JoinGroup', { groupId, sessionTimeoutMs: 30_000 }, { memberId, generationId: 1, leader: memberId }),
      cut(reason) {
        link.isOpen = false;
        traffic.closed(link, 'cluster', reason);
      },
    };
  }
}

export const produceOf = (name, batch) => ({ acks: -1, topicData: [{ name, partitionData: [{ records: [batch] }] }] });
export const producedAt = (name, answer) => ({ responses: [{ name, partitionResponses: [answer] }] });
