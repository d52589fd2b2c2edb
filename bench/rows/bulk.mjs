import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withServers } from '../contenders/contenders.mjs';
import { atLeastBoth, atLeastKfake } from '../support/goals.mjs';
import { createTopic, withAdmin } from '../support/kafkajs.mjs';
import { kcat } from '../support/kcat.mjs';
import { interleave, medians, millisecondsOf } from '../support/sampling.mjs';

const LOADS = [
  { records: 500_000, recordBytes: 100 },
  { records: 100_000, recordBytes: 1000 },
];
// With its defaults librdkafka sleeps whenever a queue is full, which hides the broker's speed.
const PRODUCER = { 'queue.buffering.max.messages': 1_000_000 };
const CONSUMER = { 'queued.min.messages': 1_000_000, 'queued.max.messages.kbytes': 1_000_000, 'fetch.wait.max.ms': 10 };

let topicCount = 0;

async function timeBothWays(server, file, records) {
  const topic = `bulk-${++topicCount}`;
  const place = ['-t', topic, '-p', '0'];
  await createTopic(server, topic);
  const produce = await millisecondsOf(() => kcat(server, ['-P', ...place, '-l', file], PRODUCER));
  assert.equal(await kcat(server, ['-Q', '-t', `${topic}:0:-1`]), `${topic} [0] offset ${records}\n`);
  const everyRecord = ['-o', 'beginning', '-c', String(records), '-f', ''];
  const consume = await millisecondsOf(() => kcat(server, ['-C', ...place, ...everyRecord], CONSUMER));
  await withAdmin(server, (admin) => admin.deleteTopics({ topics: [topic] }));
  return { produce, consume };
}

async function measureLoad(servers, file, { records, recordBytes }) {
  await writeFile(file, `${'x'.repeat(recordBytes)}\n`.repeat(records));
  const plan = { warmUp: 2, rounds: 7 };
  const times = await interleave(Object.keys(servers), plan, (name) => timeBothWays(servers[name], file, records));
  return ['produce', 'consume'].map((way) =>
    (way === 'produce' ? atLeastKfake : atLeastBoth)({
      work: `Bulk ${way}, librdkafka, ${recordBytes} B a record`,
      unit: 'MB/s',
      values: medians(times, (time) => (records * recordBytes) / 1000 / time[way]),
    }),
  );
}

export async function measure(names) {
  const directory = await mkdtemp(join(tmpdir(), 'kafka-double-bench-'));
  try {
    return await withServers(names, async (servers) => {
      const figures = [];
      for (const load of LOADS) figures.push(...(await measureLoad(servers, join(directory, 'records'), load)));
      return figures;
    });
  } finally {
    await rm(directory, { recursive: true });
  }
}
