import crypto from 'node:crypto';
import { realNextTick } from '../time/real-time.js';
import { type PatchSet, shielded } from './patch-set.js';
import { type Behaviour, type Original, wrapMethods } from './wrappers.js';

// Each calls Node's function first, which checks the arguments and makes the result.

const { randomFillSync } = crypto;

const randomUUID: Behaviour = ({ state }, args, original, self) => {
  original.apply(self, args);
  return state.ids.uuid();
};

const randomUUIDv7: Behaviour = (process, args, original) => {
  original(...args);
  return process.state.ids.uuid(process.now());
};

const getRandomValues: Behaviour = ({ state }, args, original, self) =>
  state.ids.fill(original.apply(self, args) as ArrayBufferView);

/** An answer from the thread pool would come at a moment that no replay repeats. */
function withCallback(compute: Behaviour): Behaviour {
  return (process, args, original, self) => {
    const callback = args.at(-1);
    if (typeof callback !== 'function') return compute(process, args, original, self);
    return realNextTick(callback, null, compute(process, args.slice(0, -1), original, self));
  };
}

const randomBytes = withCallback(({ state }, args, original) => state.ids.fill(original(...args) as Buffer));

const fill: Behaviour = ({ state }, args) => {
  const filled = (randomFillSync as Original)(...args) as ArrayBufferView | ArrayBuffer;
  const view = ArrayBuffer.isView(filled) ? filled : new Uint8Array(filled);
  const unit: number = Reflect.get(view, 'BYTES_PER_ELEMENT') ?? 1;
  const [, offset = 0, size] = args as [unknown, number?, number?];
  const start = Math.trunc(offset * unit);
  const length = size === undefined ? view.byteLength - start : size * unit;
  state.ids.fill(new Uint8Array(view.buffer, view.byteOffset + start, length));
  return filled;
};

const randomFill: Behaviour = (process, args, original, self) =>
  typeof args.at(-1) === 'function' ? withCallback(fill)(process, args, original, self) : original(...args);

const randomInt = withCallback(({ state }, args, original) => {
  original(...args);
  const [min, max] = (args[1] === undefined ? [0, args[0]] : args) as [number, number];
  return min + state.ids.below(max - min);
});

/** `Math.random` follows the cluster's seed, and ids follow the start's. Keys and TLS use neither. */
export function patchRandomness(): PatchSet {
  const random = wrapMethods(Math, { random: ({ state }) => state.launch.random.next() });
  return {
    standIns: [
      ...random,
      ...wrapMethods(crypto, { randomUUID, randomUUIDv7, randomBytes, randomFill, randomFillSync: fill, randomInt }),
      ...wrapMethods(Object.getPrototypeOf(crypto.webcrypto), { getRandomValues, randomUUID }),
    ],
    watched: random.map(shielded),
  };
}
