const kept = [];

/** What the caps are there to catch, by seed. */
const CASES = [
  () => {
    for (;;);
  },
  () => {
    for (;;) kept.push(Array(100_000).fill(0.5));
  },
  () => {
    for (;;) kept.push(Buffer.alloc(2 ** 20, 1));
  },
];

export const misbehave = (_, { seed }) => CASES[seed]();
