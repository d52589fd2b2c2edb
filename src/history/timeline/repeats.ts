import type { Request, Response } from '../../kafka/protocol/apis.js';
import { Errors } from '../../kafka/protocol/error-codes.js';
import type { TopicNames } from '../entries.js';
import { commitParts, errorCodesIn, placeName } from '../parts.js';
import { topicPictures } from './log-phrases.js';

/** Knows what clients have already been told, so that hearing it again can be folded away. */
export class Repeats {
  private readonly known = new Map<string, string>();

  constructor(private readonly names: TopicNames) {}

  isOldNews(who: string, request: Request, response: Response): boolean {
    if (response.api === 'Metadata') {
      return this.allKnown(
        [...topicPictures(response, this.names)].map(([topic, picture]) => [[who, 'topic', topic], picture]),
      );
    }
    // A first join is always sent back for an id.
    if (response.api === 'JoinGroup') return response.body.errorCode === Errors.MEMBER_ID_REQUIRED;
    if (errorCodesIn(response).length > 0) return false;
    if (request.api === 'OffsetCommit') {
      const parts = commitParts(request, response, this.names);
      return this.allKnown(parts.map((part) => [['offset', request.body.groupId, placeName(part)], part.offset]));
    }
    if (request.api === 'FindCoordinator' && response.api === 'FindCoordinator') {
      const { coordinators, nodeId } = response.body;
      const found = coordinators.length > 0 ? coordinators : [{ key: request.body.key, nodeId }];
      return this.allKnown(found.map(({ key, nodeId }) => [[who, 'coordinator', request.body.keyType, key], nodeId]));
    }
    return false;
  }

  private allKnown(facts: readonly [subject: readonly unknown[], value: string | number][]): boolean {
    let isAllKnown = true;
    for (const [subject, value] of facts) {
      const key = JSON.stringify(subject);
      isAllKnown &&= this.known.get(key) === String(value);
      this.known.set(key, String(value));
    }
    return isAllKnown;
  }
}
