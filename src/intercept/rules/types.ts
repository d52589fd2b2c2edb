import type { Duration } from '../../base/duration.js';
import type { Step } from '../../base/steps.js';
import type { ApiName, RequestBody, ResponseBody } from '../../kafka/protocol/apis.js';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import type { WaitOptions } from '../../sim/waits/wait-options.js';

export type ApiSelector = ApiName | '*';
export type StepName = Step['name'];

/** What `kafka.run` and `kafka.spawn` return. */
export interface ProcessHandle {
  readonly name: string;
  crash(): Promise<void>;
}

/** What `kafka.broker` returns. */
export interface BrokerHandle {
  readonly id: number;
  crash(): Promise<void>;
}

/** A request's fields under Kafka's names, beside its header. A topic that was sent by id has its name filled in. */
export type SeenRequest<A extends ApiSelector = ApiSelector> = {
  [K in A extends '*' ? ApiName : A]: RequestBody<K> & { api: K; apiVersion: number; clientId: string | null };
}[A extends '*' ? ApiName : A];

/** Which of the matching operations a rule acts on. */
export interface Occurrences {
  /** How many pass untouched first. None by default. */
  skip?: number;
  /** How many it acts on. One by default; `Infinity` for all. */
  times?: number;
}

/** Which requests are meant. All that is given must hold. */
export interface Match<A extends ApiSelector = ApiSelector> extends Occurrences {
  /** The request names this topic, by name or by id, or its fetch session does. */
  topic?: string;
  partition?: number;
  /** A Produce, or the answer to a Fetch, carries a record with this key. */
  key?: string;
  group?: string;
  transactionalId?: string;
  clientId?: string;
  /** The sender, or its name. */
  process?: ProcessHandle | string;
  /** The id of the broker that it was sent to. */
  broker?: number;
  /** Must be synchronous. Only `onResponse` passes the response. */
  where?: (request: SeenRequest<A>, response?: ResponseBody<A extends '*' ? ApiName : A>) => boolean;
}

/** A process at a `crashPoint`. */
export interface SeenPoint {
  readonly name: string;
  readonly process: string;
}

export interface PointMatch extends Occurrences {
  process?: ProcessHandle | string;
  where?: (point: SeenPoint) => boolean;
}

export interface StepMatch extends Occurrences {
  /** The id of the broker that takes the step. */
  broker?: number;
  topic?: string;
  partition?: number;
  transactionalId?: string;
  where?: (step: Step) => boolean;
}

/** What can happen at a `crashPoint` or at a step of the cluster. */
export interface Interruption<Seen = unknown> {
  /** Kills `victim`: by default the sender, the process at the point, or the broker that takes the step. */
  crash(victim?: ProcessHandle | BrokerHandle): Rule<Seen>;
  /** Stops there until `release`. It blocks that connection only, and a held request still lands after it has closed. */
  hold(): Rule<Seen>;
  delay(by: Duration): Rule<Seen>;
}

/** What can happen to a request or a response. */
export interface Fault<A extends ApiSelector = ApiSelector> extends Interruption<SeenRequest<A>> {
  /** Answers the matching part with this error. Under `onRequest` that part is not applied. */
  fail(error: ErrorName): Rule<SeenRequest<A>>;
  /** Silence, on an open connection. Nothing behind it is answered, and a client that retries there is reset. */
  drop(): Rule<SeenRequest<A>>;
  disconnect(): Rule<SeenRequest<A>>;
}

/** A fault that is armed. One that never fires, and is not removed, fails the test. */
export interface Rule<Seen = unknown> {
  /** How often it has fired. */
  readonly hits: number;
  /** What it fired on. With a `historyLimit`, the first 100. */
  readonly requests: readonly Seen[];
  /** Waits until it has fired. */
  reached(options?: WaitOptions): Promise<void>;
  /** Lets go of all that it holds or delays, or fails it instead, and holds nothing more. */
  release(options?: { fail?: ErrorName }): Promise<void>;
  /** Disarms it, and lets go of all that it holds or delays. */
  remove(): void;
}
