import type { Request, Response } from '../../kafka/protocol/apis.js';
import { Errors, errorName } from '../../kafka/protocol/error-codes.js';
import type { TopicNames } from '../entries.js';
import { nameOf } from '../parts.js';
import { describeRecords, listOf, offsetRange } from '../words.js';
import type { Phrase } from './phrase.js';

const ACKNOWLEDGE_TYPES = ['skip', 'accept', 'release', 'reject', 'renew'];

type ShareRequest = Request<'ShareFetch' | 'ShareAcknowledge'>;

export function sharePhrase(request: ShareRequest, response: Response | undefined, names: TopicNames): Phrase {
  const { groupId, shareSessionEpoch } = request.body;
  const deeds = [...acknowledgements(request, names), ...(shareSessionEpoch < 0 ? ['close'] : [])];
  const asked = `${groupId ?? ''} ${listOf(deeds)}`;
  if (response?.api !== 'ShareFetch' || response.body.errorCode !== Errors.NONE) return { asked };
  const answers = response.body.responses.flatMap((topic) =>
    topic.partitions.flatMap(({ partitionIndex, errorCode, acknowledgeErrorCode, acquiredRecords, records }) => {
      const acquisitions = acquiredRecords.map(({ firstOffset, lastOffset, deliveryCount }) => {
        const again = deliveryCount > 1 ? ` (delivery ${deliveryCount})` : '';
        return (
          `${offsetRange(firstOffset, lastOffset)} ${describeRecords(records ?? [], firstOffset, lastOffset)}`.trimEnd() +
          again
        );
      });
      const errors = [acknowledgeErrorCode, errorCode].filter((code) => code !== Errors.NONE).map(errorName);
      return [...errors, ...acquisitions].map((part) => `${nameOf(topic, names)}[${partitionIndex}] ${part}`);
    }),
  );
  return { asked, answered: listOf(answers, 4, '; ') || (deeds.length > 0 ? 'ok' : 'nothing') };
}

/** One for each run of offsets that are acknowledged alike. */
function acknowledgements({ body }: ShareRequest, names: TopicNames): string[] {
  return body.topics.flatMap((topic) =>
    topic.partitions.flatMap(({ partitionIndex, acknowledgementBatches }) =>
      acknowledgementBatches.flatMap(({ firstOffset, lastOffset, acknowledgeTypes: types }) => {
        const runs = types.flatMap((type, index) =>
          type === types[index - 1] ? [] : { type, from: firstOffset + index },
        );
        return runs.map(({ type, from }, index) => {
          const range = offsetRange(from, (runs[index + 1]?.from ?? lastOffset + 1) - 1);
          return `${ACKNOWLEDGE_TYPES[type] ?? `type ${type}`} ${nameOf(topic, names)}[${partitionIndex}] ${range}`;
        });
      }),
    ),
  );
}
