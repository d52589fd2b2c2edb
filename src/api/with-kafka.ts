import { KafkaDoubleError, UnsupportedOnTargetError } from '../base/errors.js';
import { addOutput, type Evidence, offerEvidence, saveEvidence } from './evidence/evidence.js';
import { invalid } from './handles/arguments.js';
import type { Kafka, KafkaOptions } from './kafka.js';
import { startCluster } from './start-kafka.js';

/** What Vitest and node:test hand a test. Jest hands it nothing, or a row of `test.each`. */
interface RunnerContext {
  readonly signal: AbortSignal;
  skip(reason: string): void;
}

/**
 * Makes a test function for any runner. `body` gets a fresh cluster, and then the runner's own arguments. The cluster is
 * stopped afterwards, which fails the test if `stop()` rejects.
 */
export function withKafka<Args extends unknown[]>(
  body: (kafka: Kafka, ...args: Args) => unknown,
  options: KafkaOptions = {},
): (...args: Args) => Promise<void> {
  if (typeof body !== 'function') throw invalid('body', 'a function that takes a cluster. Options come second', body);
  // It declares no parameter, or a runner would take that for a `done` callback.
  const test = async (...args: Args) => {
    const context = args.find(isRunnerContext);
    try {
      await runOnCluster((kafka) => body(kafka, ...args), options, context?.signal, body.name);
    } catch (error) {
      if (!context || !(error instanceof UnsupportedOnTargetError)) throw error;
      context.skip(error.message);
    }
  };
  // A test that awaited or returned it would pass without running the body.
  return Object.defineProperty(test, 'then', { value: refuseAwaiting });
}

function refuseAwaiting(): never {
  throw new KafkaDoubleError(
    "withKafka() makes a test function, and has run nothing. Give it to the runner: test('name', withKafka(body)).",
  );
}

function isRunnerContext(value: unknown): value is RunnerContext {
  const { signal, skip } = Object(value);
  return typeof skip === 'function' && typeof signal?.addEventListener === 'function';
}

async function runOnCluster(
  body: (kafka: Kafka) => unknown,
  options: KafkaOptions,
  signal: AbortSignal | undefined,
  title: string,
): Promise<void> {
  // A test that Vitest retries keeps the signal of its first attempt.
  const wasAborted = signal?.aborted;
  const { kafka, abandon, describeActivity, describeOutput } = await startCluster(options, {});
  let isOver = false;
  let activity: string | undefined;
  const cutShort = () => {
    if (!isOver) activity ??= describeActivity();
    // Whatever stopping throws is thrown below too.
    abandon().catch(() => {});
    return activity;
  };
  const evidence: Evidence = { html: () => kafka.timeline('html'), signal, cutShort };
  const isTaken = offerEvidence(evidence);
  signal?.addEventListener('abort', cutShort);
  try {
    if (!wasAborted) signal?.throwIfAborted();
    await body(kafka);
    isOver = true;
    await kafka.stop();
  } catch (error) {
    isOver = true;
    addOutput(error, describeOutput());
    if (!isTaken && !(error instanceof UnsupportedOnTargetError)) saveEvidence(title, evidence, error);
    await abandon();
    throw error;
  } finally {
    signal?.removeEventListener('abort', cutShort);
  }
}
