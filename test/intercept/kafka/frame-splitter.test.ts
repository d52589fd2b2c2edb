import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameSplitter } from '../../../src/intercept/kafka/frame-splitter.js';
import { claim } from '../../../src/kafka/protocol/frame-memory.js';

function framed(size, fill = size) {
  const frame = Buffer.alloc(4 + size, fill);
  frame.writeInt32BE(size);
  return frame;
}

function split(chunks, asksEvery = 1) {
  const splitter = new FrameSplitter(2 ** 20);
  const frames = [];
  chunks.forEach((chunk, index) => {
    splitter.push(chunk);
    if (index % asksEvery !== 0 && index < chunks.length - 1) return;
    for (let frame = splitter.next(); frame; frame = splitter.next()) frames.push(frame);
  });
  expect(splitter.bufferedBytes).toBe(0);
  return frames;
}

test('gives the frames that were sent, however they were cut and whenever it is asked', () => {
  const sizes = fc.array(fc.nat(2000), { minLength: 1, maxLength: 5 });
  const same = (all, chunkBytes, asksEvery) => {
    const frames = all.map((size) => framed(size));
    const stream = Buffer.concat(frames);
    const chunks = [];
    for (let at = 0; at < stream.length; at += chunkBytes) chunks.push(stream.subarray(at, at + chunkBytes));
    expect(split(chunks, asksEvery).map((frame) => frame.toString('hex'))).toEqual(
      frames.map((f) => f.toString('hex')),
    );
  };
  const inputs = [sizes, fc.integer({ min: 1, max: 3000 }), fc.integer({ min: 1, max: 2000 })];
  fc.assert(fc.property(...inputs, same), { seed: 1, examples: [[[2000, 2000], 1, 1500]] });
});

test("a frame's memory is given away once, and never a client's own", () => {
  const sent = Buffer.from(new Uint8Array(framed(20_000)).buffer);
  const [joined] = split([sent.subarray(0, 10_000), sent.subarray(10_000)]);
  expect(claim(joined.subarray(10_000)).buffer).not.toBe(joined.buffer);
  expect(claim(joined.subarray(100)).buffer).toBe(joined.buffer);
  expect(claim(joined.subarray(100)).buffer).not.toBe(joined.buffer);
  expect(claim(split([sent])[0]).buffer).not.toBe(sent.buffer);
});
