import { afterEach, describe, expect, test, vi } from 'vitest';
import { BrokerConnection } from '../../../../src/kafka/broker/connection.js';
import { BrokerNode } from '../../../../src/kafka/cluster/broker-node.js';
import { Log } from '../../../../src/kafka/cluster/log/log.js';
import { buildBatch } from '../../../../src/kafka/protocol/records/build-batch.js';
import { RecordBatch } from '../../../../src/kafka/protocol/records/record-batch.js';
import { simulate } from './support/simulate.js';

const DEFAULT_SEEDS = 300;
const seedsUpTo = (count) => Array.from({ length: count }, (_, seed) => seed);

function numberFrom(variable, least) {
  const text = process.env[variable];
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${variable} must be a whole number from ${least} up, not "${text}".`);
}

const onlySeed = numberFrom('SIMULATION_SEED', 0);
const seeds = onlySeed === undefined ? seedsUpTo(numberFrom('SIMULATION_SEEDS', 1) ?? DEFAULT_SEEDS) : [onlySeed];

function report(seed, { error, trace }) {
  const replay = `SIMULATION_SEED=${seed} npx vitest run --project unit test/kafka/broker/simulation -t invariants`;
  if (onlySeed === undefined) return `${error.message}\n  ${replay}`;
  const lines = trace.map(
    ({ time, what }) => `${time - trace[0].time} ${typeof what === 'string' ? what : JSON.stringify(what)}`,
  );
  return [...lines, error.stack].join('\n');
}

test(`the invariants hold for ${seeds.length} seeds`, { timeout: 60_000 + 500 * seeds.length }, () => {
  const failures = seeds.flatMap((seed) => {
    const run = simulate(seed);
    return run.error ? report(seed, run) : [];
  });
  if (failures.length > 0) throw new Error(`${failures.length} failed:\n${failures.slice(0, 20).join('\n')}`);
});

test('a seed gives the same run every time, and another seed another', () => {
  expect(simulate(1).trace).toEqual(simulate(1).trace);
  expect(simulate(1).trace).not.toEqual(simulate(2).trace);
});

test('runs reach the states that matter', () => {
  const missing = new Set([
    'broker fenced',
    'partition offline',
    'truncation',
    'unclean election',
    'write lost to an unclean election',
    'held txn-markers',
    'held coordinator-load',
    'held metadata',
    'late request',
    'transaction fenced',
    'transaction timed out',
    'transactions checked to the end',
    'CONCURRENT_TRANSACTIONS',
    'COORDINATOR_LOAD_IN_PROGRESS',
    'COORDINATOR_NOT_AVAILABLE',
    'INVALID_PRODUCER_EPOCH',
    'NOT_COORDINATOR',
    'NOT_ENOUGH_REPLICAS',
    'NOT_LEADER_OR_FOLLOWER',
    'OUT_OF_ORDER_SEQUENCE_NUMBER',
    'PRODUCER_FENCED',
    'REQUEST_TIMED_OUT',
  ]);
  for (let seed = 0; seed < DEFAULT_SEEDS && missing.size > 0; seed++) {
    for (const state of simulate(seed).reached) missing.delete(state);
  }
  expect([...missing]).toEqual([]);
});

test('most runs are judged to their end, and not excused by a loss that Kafka allows', () => {
  const judged = seedsUpTo(20).filter((seed) =>
    [...simulate(seed).reached].includes('transactions checked to the end'),
  );
  expect(judged.length).toBeGreaterThanOrEqual(16);
});

describe('a model is caught', () => {
  afterEach(() => vi.restoreAllMocks());

  /** Lets `change` replace the arguments of a method. */
  function sabotage(prototype, method, change) {
    const original = prototype[method];
    vi.spyOn(prototype, method).mockImplementation(function (...args) {
      return original.apply(this, change(...args));
    });
  }

  const sabotageProduce = (change) =>
    sabotage(BrokerConnection.prototype, 'handle', (request, done) => [
      request.api === 'Produce' ? { ...request, body: change(request.body) } : request,
      done,
    ]);

  const violates = (invariant) =>
    seedsUpTo(DEFAULT_SEEDS).some((seed) => simulate(seed).error?.message.startsWith(`${invariant}:`));

  test('that acknowledges acks=all before the followers have the write', () => {
    sabotageProduce((body) => ({ ...body, acks: body.acks === -1 ? 1 : body.acks }));
    expect(violates('durability')).toBe(true);
  });

  test('that does not recognise a retry', () => {
    sabotageProduce((body) => {
      if (body.transactionalId) return body;
      const [
        {
          partitionData: [data],
          ...topic
        },
      ] = body.topicData;
      const records = [buildBatch(new RecordBatch(data.records[0]).records()).bytes];
      return { ...body, topicData: [{ ...topic, partitionData: [{ ...data, records }] }] };
    });
    expect(violates('idempotence')).toBe(true);
  });

  test('whose followers store something else than the leader', () => {
    sabotage(Log.prototype, 'appendAsFollower', (batch) => {
      const bytes = Buffer.from(batch.bytes);
      if (batch.producerId === -1 && batch.records()[0].key === null) bytes[bytes.length - 2] ^= 1;
      return [new RecordBatch(bytes)];
    });
    expect(violates('agreement')).toBe(true);
  });

  test('that aborts in one partition what it commits in another', () => {
    sabotage(BrokerNode.prototype, 'writeMarker', (marker, done) => [
      { ...marker, committed: marker.committed && marker.partition === 0 },
      done,
    ]);
    expect(violates('atomicity')).toBe(true);
  });

  test('that never finishes a transaction', () => {
    sabotage(BrokerNode.prototype, 'writeMarker', (marker) => [marker, () => {}]);
    expect(violates('convergence')).toBe(true);
  });
});
