import fc from 'fast-check';
import { kafkaTest } from 'kafka-double/vitest';
import { describe, expect } from 'vitest';
import { bytesOfText, exactText } from './support/exact-text.js';
import { BRIEFLY, failureOf } from './testing/apps.js';

const test = kafkaTest({ topics: { orders: {} } });
const [FE, FF] = [Buffer.of(0xfe), Buffer.of(0xff)];
const LONG = '{"id":9007199254740993}';

async function topicWith(kafka, records, codecs) {
  await kafka.topic('orders').append(records);
  return kafka.topic('orders', codecs);
}

test('exact text gives its bytes back', () => {
  const piece = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' })).map((one) => Buffer.from(one));
  const property = fc.property(fc.array(piece).map(Buffer.concat), (bytes) =>
    bytesOfText(exactText(bytes)).equals(bytes),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('identities', () => {
  test.for([
    ['bytes that are no text', [FE, FF, '\ufffd'], ({ value }) => value],
    ['such bytes in a header', [FE, FF], ({ headers }) => headers.id],
    ['such bytes within an object', [FE, FF], ({ value }) => ({ value })],
    ['bytes and their spelling', [FF, '<bytes ff>'], undefined],
    ['a byte order mark', ['\ufeffa', 'a'], ({ value }) => value],
    ['array buffers', [FE, FF], ({ bytes }) => Uint8Array.from(bytes.value).buffer],
  ])('differ for %s', async ([, values, by], { kafka }) => {
    const topic = await topicWith(
      kafka,
      values.map((value) => ({ value, headers: { id: value } })),
    );
    await expect(topic).toHaveNoDuplicates({ by });
  });

  test.for([
    ['text and bytes', FF, Uint8Array.of(0xff), ({ value }) => value],
    ['a long number and a bigint', LONG, { id: 9007199254740993n }],
    ['JSON in another order', '{"b": 1.0, "a": 2}', { a: 2, b: 1 }],
    ['two holders of bytes', FF, [Uint8Array.of(0xff)], ({ bytes }) => [bytes.value]],
  ])('are one for %s', async ([, value, item, source], { kafka }) => {
    await expect(await topicWith(kafka, { value })).toBeDeliveredExactlyOnce(() => [item], { by: { source } });
  });

  test('of JSON keep their digits and their spelling beside objects', async ({ kafka }) => {
    const values = [LONG, '{"id":9007199254740992}', '{"a":1}', '{"a": 1}'];
    const topic = await topicWith(
      kafka,
      values.map((value) => ({ value })),
    );
    const sink = () => [{ id: 9007199254740992n }, '{"a":1}'];
    expect(await failureOf(expect(topic).toBeDeliveredExactlyOnce(sink, BRIEFLY))).toContain(
      '2 arrived once, 0 more often, and 2 never',
    );
  });

  test.for([
    ['a rounded number', ({ value }) => JSON.parse(value).id],
    ['one within an object', ({ value }) => JSON.parse(value)],
    ['NaN', ({ value }) => Number(value)],
    ['a set', ({ value }) => new Set([value])],
  ])('are refused as %s', async ([, by], { kafka }) => {
    const claim = expect(await topicWith(kafka, { value: LONG })).toHaveNoDuplicates({ by });
    await expect(claim).rejects.toThrow('does not tell one record from another');
  });
});

describe('an expected record', () => {
  const lossy = { encode: (text) => Buffer.from(text), decode: (bytes) => bytes.toString() };

  test.for([
    [{ value: FF }, { value: '\ufffd' }],
    [{ value: FF }, { value: '\ufffd' }, { value: lossy }],
    [{ value: FF }, expect.objectContaining({ value: '\ufffd' })],
    [{ value: Buffer.from('["\xff"]', 'latin1') }, { value: ['\ufffd'] }],
    [{ value: '', headers: { id: FF } }, { headers: { id: '\ufffd' } }],
    [{ value: '\ufeffa' }, { value: 'a' }],
    [{ value: LONG }, { value: { id: 2 ** 53 } }],
    [{ value: LONG }, { value: expect.objectContaining({ id: 2 ** 53 }) }],
    [{ value: '0.10000000000000000001' }, { value: 0.1 }],
  ])('%j is not %j', async ([record, expected, codecs], { kafka }) => {
    await expect(await topicWith(kafka, record, codecs)).not.toHaveRecords([expected]);
  });

  test.for([
    [{ value: LONG }, { value: { id: 9007199254740993n } }],
    [{ value: LONG }, { value: { id: expect.any(Number) } }],
    [{ value: '[1.50, 1e2, "9007199254740993"]' }, { value: [1.5, 100, '9007199254740993'] }],
    [{ value: '\ud800' }, { value: '\ud800' }],
    [{ value: FF }, { bytes: { key: null, value: Uint8Array.of(0xff), headers: [] } }],
  ])('matches %j', async ([record, expected], { kafka }) => {
    await expect(await topicWith(kafka, record)).toHaveRecords([expected]);
  });
});
