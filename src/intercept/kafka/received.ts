import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import type { History } from '../../history/history.js';
import { API_NAMES } from '../../kafka/protocol/apis.js';
import type { MatchHost } from '../rules/host.js';
import { type Criteria, formatArguments } from '../rules/match.js';
import { NearMisses } from '../rules/near-misses.js';
import type { ApiSelector } from '../rules/types.js';
import { KafkaOperation } from './operation.js';
import { FetchSessions } from './parts/fetch-sessions.js';
import { checkRequestMatch, requestDifference } from './request-match.js';

/** Counts the requests in a history that meet a match, whether or not a fault kept them from the broker. */
export class ReceivedRequests {
  /** How many there must be. Any but none, if absent. */
  readonly times: number | undefined;
  /** The arguments as they were written. */
  readonly text: string;
  readonly criteria: Criteria;

  constructor(
    private readonly api: ApiSelector,
    match: unknown,
    host: MatchHost,
  ) {
    // No rule can act 0 times, but a request can have come that often.
    const isNone = typeof match === 'object' && match !== null && 'times' in match && match.times === 0;
    this.criteria = checkRequestMatch(api, isNone ? { ...match, times: undefined } : match, host);
    this.times = isNone ? 0 : this.criteria.times;
    if (this.criteria.skip !== undefined)
      throw new InvalidOptionError('skip', 'it applies to faults. Count with times');
    if (this.times === Infinity) {
      throw new InvalidOptionError(
        'times',
        `expected a whole number, but got ${inspect(this.times)}. Leave it out for any`,
      );
    }
    this.text = formatArguments(api, { ...this.criteria, ...(isNone && { times: 0 }) });
  }

  countIn(history: History): { count: number; nearMisses: NearMisses } {
    const sessions = new FetchSessions((id) => history.topicName(id));
    const nearMisses = new NearMisses();
    let count = 0;
    for (const { link, request } of (this.api === '*' ? API_NAMES : [this.api]).flatMap((api) =>
      history.requests(api),
    )) {
      sessions.note(link, request);
      const operation = new KafkaOperation(link, request, sessions);
      const why = requestDifference(this.criteria, operation);
      if (why === undefined) count++;
      else nearMisses.add(operation.description, why);
    }
    return { count, nearMisses };
  }
}
