import type { KafkaRecord, Topic } from '../src/api/handles/types.js';
import type { AnomalyKind } from '../src/history/anomalies/anomaly.js';
import type { ApiSelector, Match } from '../src/intercept/rules/types.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';

/**
 * Names only the fields that matter. A string is compared with the text, bytes with the bytes, and anything else with
 * the decoded value or the parsed JSON. Asymmetric matchers work anywhere.
 */
export type ExpectedRecord = { [Field in keyof KafkaRecord]?: unknown };

/** A sinon spy, or a mock of Vitest, Jest or node:test. The first argument of each call is an identity. */
export type Spy = { readonly args: readonly unknown[][] } | { readonly mock: { readonly calls: readonly Call[] } };
type Call = readonly unknown[] | { readonly arguments: readonly unknown[] };

/** A source or a sink: a topic, a function that returns identities, a spy, or several of those together. */
export type Place = OnePlace | readonly OnePlace[];
type OnePlace = Topic<unknown, unknown> | Spy | (() => Iterable<unknown> | PromiseLike<Iterable<unknown>>);

/** What makes two records the same. By default that is the key's bytes, or the value's where there is no key. */
// biome-ignore lint/suspicious/noExplicitAny: a matcher's type cannot know the codecs of its subject
export type Identify = (record: KafkaRecord<any, any>) => unknown;

export interface DeliveryOptions extends WaitOptions {
  by?: Identify | { source?: Identify; sink?: Identify };
}

export interface AnomalyOptions extends WaitOptions {
  /** Kinds that the app accepts on purpose. */
  ignore?: readonly AnomalyKind[];
}

/** Each waits until it holds, lets the system run on, and must still hold. Under `.not` it settles, then checks. */
export interface KafkaMatchers {
  /** A topic or partition has exactly these committed records, in order within each partition. */
  toHaveRecords(records: readonly ExpectedRecord[], options?: WaitOptions): Promise<void>;
  /** A topic or partition has these committed records among others, in any order. */
  toContainRecords(records: readonly ExpectedRecord[], options?: WaitOptions): Promise<void>;
  /** No identity occurs twice in a topic. */
  toHaveNoDuplicates(options?: WaitOptions & { by?: Identify }): Promise<void>;
  /** Each identity of the source is in the sink once. */
  toBeDeliveredExactlyOnce(sink: Place, options?: DeliveryOptions): Promise<void>;
  /** No identity of the source is missing from the sink. */
  toBeDeliveredAtLeastOnce(sink: Place, options?: DeliveryOptions): Promise<void>;
  /** No identity of the source is in the sink twice. */
  toBeDeliveredAtMostOnce(sink: Place, options?: DeliveryOptions): Promise<void>;
  /** A group has committed these offsets, by topic and partition. Partitions that are not named may have any. */
  toHaveCommitted(offsets: Record<string, Record<number, unknown>>, options?: WaitOptions): Promise<void>;
  /** A group is stable and has no dead member. */
  toBeStable(options?: WaitOptions & { members?: number }): Promise<void>;
  /** No deliverable record of a group's topics lies past its offsets. */
  toHaveNoLag(options?: WaitOptions): Promise<void>;
  /** A cluster's history has no lost write, aborted read, torn transaction, commit past an unread record, or the like. */
  toHaveNoAnomalies(options?: AnomalyOptions): Promise<void>;
  /** A client sent the cluster such a request: exactly `times` times, if that is given. */
  toHaveReceived<A extends ApiSelector>(api: A, match?: Omit<Match<A>, 'skip'>, options?: WaitOptions): Promise<void>;
}

/** The part of a matcher's `this` that Vitest and Jest have in common. */
export interface MatcherContext {
  readonly isNot?: boolean;
  equals(a: unknown, b: unknown): boolean;
  readonly utils: {
    diff(expected: unknown, received: unknown, options?: { expand?: boolean }): string | null | undefined;
  };
}

export interface MatcherResult {
  pass: boolean;
  message(): string;
}
