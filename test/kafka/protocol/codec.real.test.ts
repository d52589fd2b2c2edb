import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMPRESSIONS, compress, decompress } from '../../../src/kafka/protocol/compression/compression.js';
import { messageCodec } from '../../../src/kafka/protocol/struct-codec.js';
import { inRange } from '../../../src/kafka/protocol/tables.js';
import { kafkaJava } from '../../../src/targets/real/jvm/java.js';
import { draftOf, encode, MESSAGES, SEED, versionsOf } from './support/arbitraries.js';
import { PAYLOADS } from './support/payloads.js';

async function askKafka(lines) {
  const { command, args } = await kafkaJava();
  const output = execFileSync(command, [...args, join(__dirname, 'support/Echo.java')], {
    input: lines.join('\n'),
    maxBuffer: 2 ** 28,
  });
  const answers = output.toString().trimEnd().split('\n');
  expect(answers).toHaveLength(lines.length);
  return answers.map((line) => JSON.parse(line));
}

/** The fields that Kafka always prints, as it prints them. It leaves out tagged fields that have their default. */
function printed(fields, version, message, theirs) {
  const shown = fields.filter(
    ({ name, type, tag, versions }) =>
      inRange(version, versions) && type !== 'records' && (tag === undefined || name in theirs),
  );
  const print = (field, value, their) => {
    if (value === null) return null;
    if (field.type === 'struct') return printed(field.fields, version, value, their ?? {});
    return field.type === 'bytes' ? value.toString('base64') : value;
  };
  return Object.fromEntries(
    shown.map((field) => {
      const [value, their] = [message[field.name], theirs[field.name]];
      if (!field.array || value === null) return [field.name, print(field, value, their)];
      return [field.name, value.map((item, index) => print(field, item, their?.[index]))];
    }),
  );
}

test("Kafka's classes find our values in our bytes, and write the same bytes, for every message and version", async () => {
  const cases = MESSAGES.flatMap(({ name, table }) =>
    versionsOf(table).flatMap((version) =>
      fc
        .sample(draftOf(table, version), { seed: SEED, numRuns: 12 })
        .map((draft) => ({ name, table, version, draft, bytes: encode(table, version, draft).toString('base64') })),
    ),
  );
  const answers = await askKafka(cases.map(({ name, version, bytes }) => `message ${name} ${version} ${bytes}`));

  cases.forEach(({ name, table, version, draft, bytes }, index) => {
    const { error, fields, ...theirs } = answers[index];
    const label = `${name} v${version}`;
    expect.soft(error, label).toBeUndefined();
    if (error) return;
    expect.soft(theirs.bytes, label).toBe(bytes);
    expect.soft(theirs.defaults, `${label} defaults`).toBe(encode(table, version, {}).toString('base64'));
    const message = messageCodec(table, version).complete(draft);
    expect.soft(fields, label).toMatchObject(printed(table.fields, version, message, fields));
  });
});

test('Kafka inflates what we compress, and we inflate what it does', async () => {
  const cases = COMPRESSIONS.flatMap((compression) => PAYLOADS.map((payload) => ({ compression, payload })));
  const answers = await askKafka(
    cases.map(
      ({ compression, payload }) => `compression ${compression} ${compress(compression, payload).toString('base64')}`,
    ),
  );

  cases.forEach(({ compression, payload }, index) => {
    const { error, inflated, deflated } = answers[index];
    const label = `${payload.length} bytes of ${compression}`;
    expect(error, label).toBeUndefined();
    expect(inflated === payload.toString('base64'), label).toBe(true);
    expect(decompress(compression, Buffer.from(deflated, 'base64')).equals(payload), label).toBe(true);
  });
});
