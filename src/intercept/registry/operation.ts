import { inspect } from 'node:util';
import type { Owner } from '../../base/clock.js';
import { InvalidOptionError } from '../../base/errors.js';
import { RegistryError, statusOf } from '../../registry/errors.js';
import type { RegistryRequest } from '../../registry/rest/request.js';
import { type Answer, errorAnswer } from '../../registry/rest/router.js';
import type { Store } from '../../registry/store/store.js';
import { HttpOperation } from '../http/operation.js';
import type { Failure } from '../operation.js';

/** A client's request to one schema registry. */
export class RegistryCall extends HttpOperation<Answer> {
  readonly endpoint = 'the schema registry';

  constructor(
    readonly store: Store,
    readonly seen: RegistryRequest,
    owner: Owner,
  ) {
    super(seen, seen.process, owner);
  }

  /** The one that it names, or else those that have the schema id that it names. */
  subjects(): string[] {
    const { seen, store } = this;
    if (seen.subject !== undefined) return [seen.subject];
    return store.catalog.all(true).flatMap(({ id, subject }) => (id === seen.id ? [subject] : []));
  }

  protected errorAnswer(failure: Failure): Answer {
    return errorAnswer(injectedError(failure));
  }
}

/** Throws for a code that the registry cannot answer with. */
export function injectedError({ error: code, message = 'A rule of the test failed this request' }: Failure): Error {
  if (typeof code !== 'number' || !Number.isInteger(code) || statusOf(code) < 400 || statusOf(code) > 599) {
    const expected = "an HTTP status from 400 to 599, or one of Confluent's codes such as 50001";
    throw new InvalidOptionError('fail', `expected ${expected}, but got ${inspect(code)}`);
  }
  return new RegistryError(code, String(message));
}
