import { type ApiName, expectsResponse, type Request, type Response } from '../../../kafka/protocol/apis.js';
import type { Channel } from '../../operation.js';
import { filterParts, inScope } from '../parts/parts.js';
import { carrierOf } from './carrier.js';
import { errorAnswer, type Failure } from './error-answer.js';

export type KafkaChannel = Channel<Request, Response>;

/** Even when all of their parts fail, these answers hold what only the broker knows: its peers, or a session. */
const ALWAYS_ASKED: readonly ApiName[] = ['Metadata', 'Fetch', 'ShareFetch', 'ShareAcknowledge'];

/** Has the broker apply what does not fail, and answers for the whole. */
export function failRequest(request: Request, channel: KafkaChannel, failure: Failure): void {
  const rest = remainder(request, failure);
  if (rest === undefined) failResponse(request, undefined, channel, failure);
  else {
    channel.forward(rest, (response) => {
      // A rule on responses has lost it.
      if (response === undefined && expectsResponse(request)) channel.respond(undefined);
      else failResponse(request, response, channel, failure);
    });
  }
}

/** Answers with the error in place of what the broker said about the failing parts. */
export function failResponse(
  request: Request,
  said: Response | undefined,
  channel: KafkaChannel,
  failure: Failure,
): void {
  // Hanging up is Kafka's only way to tell a producer that expects no answer.
  if (!expectsResponse(request)) channel.disconnect(`a Produce with acks=0 failed with ${failure.error}`);
  else channel.respond(errorAnswer(request, failure, isWhole(request, failure) ? undefined : said));
}

function isWhole({ api, version }: Request, { error, scope, parts }: Failure): boolean {
  if (carrierOf(api, version, error, scope)?.length === 0) return true;
  return !ALWAYS_ASKED.includes(api) && parts.every((part) => inScope(part, scope));
}

function remainder(request: Request, failure: Failure): Request | undefined {
  if (isWhole(request, failure)) return undefined;
  // Reading changes nothing, and a partition that was left out would be missing from the session. An error ends a poll.
  if (request.api === 'Fetch') return { ...request, body: { ...request.body, maxWaitMs: 0 } };
  const rest = filterParts(request, failure.topicNames, (part) => !inScope(part, failure.scope));
  return rest.api === 'ShareFetch' ? { ...rest, body: { ...rest.body, maxWaitMs: 0 } } : rest;
}
