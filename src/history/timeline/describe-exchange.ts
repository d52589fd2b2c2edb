import { expectsResponse, type Request, type Response } from '../../kafka/protocol/apis.js';
import { subjectsOf } from '../describe-request.js';
import type { Exchange, TopicNames } from '../entries.js';
import { errorCodesIn } from '../parts.js';
import { listOf } from '../words.js';
import { commitPhrase, coordinatorAnswer } from './group-phrases.js';
import { fetchPhrase, listOffsetsPhrase, metadataPhrase, producePhrase } from './log-phrases.js';
import { errorNames, type Phrase } from './phrase.js';
import { sharePhrase } from './share-phrases.js';

/** A request and what became of it, on one line. */
export function describeExchange(exchange: Exchange, names: TopicNames): string {
  const { request, isApplied, isTrimmed, outcome, response } = exchange;
  const { asked, answered } = describeCall(request, response ?? outcome, names);
  const head = `${request.api} ${asked}`.trimEnd();
  if (!response && !isApplied) return `${head} -> not answered`;
  if (!expectsResponse(request)) return `${head} (acks=0)`;
  if (!response) return outcome ? `${head} -> ${answered}, but the client never heard` : `${head} -> not answered`;
  const truth =
    outcome && outcome !== response && !isTrimmed ? describeCall(request, outcome, names).answered : answered;
  const whom = exchange.principal && answered.includes('AUTHORIZATION_FAILED') ? ` as ${exchange.principal}` : '';
  const told = `${answered}${whom}${throttling(response)}`;
  return `${head} -> ${told}${truth === answered ? '' : `, though the broker said ${truth}`}`;
}

function throttling({ body }: Response): string {
  return 'throttleTimeMs' in body && body.throttleTimeMs > 0 ? `, throttled for ${body.throttleTimeMs} ms` : '';
}

export function describeCall(request: Request, response: Response | undefined, names: TopicNames) {
  const { asked, answered } = phraseOf(request, response, names);
  const errors = errorNames(errorCodesIn(response));
  return { asked, answered: answered ?? (errors || (response && coordinatorAnswer(response, names)) || 'ok') };
}

function phraseOf(request: Request, response: Response | undefined, names: TopicNames): Phrase {
  if (response?.api === 'Metadata') return metadataPhrase(response, names);
  const subjects = listOf(subjectsOf(request, names));
  switch (request.api) {
    case 'Produce':
      return producePhrase(request, response, names);
    case 'Fetch':
      return fetchPhrase(request, response, names);
    case 'ShareFetch':
    case 'ShareAcknowledge':
      return sharePhrase(request, response, names);
    case 'ListOffsets':
      return listOffsetsPhrase(request, response);
    case 'OffsetCommit':
    case 'TxnOffsetCommit':
      return commitPhrase(request, names);
    case 'EndTxn':
      return { asked: `${subjects} ${request.body.committed ? 'commit' : 'abort'}` };
    case 'AddPartitionsToTxn': {
      const places = request.body.v3AndBelowTopics.map(({ name, partitions }) => `${name}[${partitions.join(',')}]`);
      return { asked: `${subjects} ${listOf(places)}` };
    }
    case 'ConsumerGroupHeartbeat':
    case 'StreamsGroupHeartbeat':
    case 'ShareGroupHeartbeat': {
      const { memberEpoch } = request.body;
      return { asked: memberEpoch > 0 ? subjects : `${subjects} ${memberEpoch === 0 ? 'join' : 'leave'}` };
    }
    default:
      return { asked: subjects };
  }
}
