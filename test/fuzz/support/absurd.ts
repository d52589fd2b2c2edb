const edges = (bits) => [
  -(2 ** (bits - 1)),
  -2,
  -1,
  0,
  1,
  2,
  2 ** (bits - 2),
  2 ** (bits - 1) - 2,
  2 ** (bits - 1) - 1,
];
const LONGEST = 0x7fff;

export const NUMBER_TEXTS = ['0', '1', '-1', '-2', '2147483647', '9223372036854775807', '1e999', 'NaN', '0.5', '0x10'];

const PATTERNS = [
  '(a+)+$',
  '(?=a)(a+)+b',
  '(a|aa)*\\1b',
  '((a{1000}){1000}){1000}',
  '(.*){1000}',
  '[',
  '\\',
  '('.repeat(2000) + ')'.repeat(2000),
  'a?'.repeat(2000),
];

const STRINGS = [
  ...['', ' ', '.', '..', '*', ',', ':', '\0', '\n', '😀', '%s', '<default>', 'User:', 'a:b:c', '/'],
  ...['__proto__', 'constructor', 'toString', 'hasOwnProperty'],
  ...['__consumer_offsets', '__transaction_state', '__share_group_state', '__cluster_metadata'],
  ...[40, 249, 250, LONGEST - 20, LONGEST].map((length) => 'a'.repeat(length)),
  '€'.repeat(Math.floor(LONGEST / 3)),
  `${'='.repeat(LONGEST - 1)}a`,
  `a${' '.repeat(LONGEST - 2)}a`,
  ...NUMBER_TEXTS,
  ...PATTERNS,
  ...PATTERNS.map((pattern) => `client_id=${pattern}`),
];

/** Values that each type can carry, and that no sane client sends. */
export const ABSURD = {
  bool: [true, false],
  int8: [...edges(8), 3, 4, 8, 16, 32],
  int16: edges(16),
  uint16: [0, 1, 0xffff],
  int32: [...edges(32), 10_001, 1_000_000],
  int64: [...edges(64), ...edges(32), -3, -4, -5, -6, 2 ** 31, 2 ** 53 - 1, 2 ** 53],
  float64: [0, -1, 1e-300, 1e300, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
  uuid: ['AAAAAAAAAAAAAAAAAAAAAA', 'AAAAAAAAAAAAAAAAAAAAAQ', '_____________________w'],
  string: STRINGS,
  bytes: [Buffer.alloc(0), Buffer.of(0), Buffer.alloc(9, 0xff), Buffer.alloc(9, 0x7f), Buffer.alloc(70_000, 'a')],
};

const LENGTHS = [
  '7fffffff',
  'ffffffff',
  '80000000',
  '00000000',
  '7fff',
  'ffffffff07',
  'ffffffff0f',
  'ffffffffffff',
].map((hex) => Buffer.from(hex, 'hex'));

const MUTATIONS = [
  (random, bytes, at) => spliced(bytes, at, 1, Buffer.of(bytes[at] ^ (1 << random.int(8)))),
  (random, bytes, at) => spliced(bytes, at, 1, random.bytes(1)),
  (random, bytes, at) => spliced(bytes, at, random.pick([1, 2, 4]), random.pick(LENGTHS)),
  (random, bytes, at) => spliced(bytes, at, 4, random.pick(LENGTHS.slice(0, 4))),
  (random, bytes, at) => spliced(bytes, at, 0, random.bytes(1 + random.int(8))),
  (random, bytes, at) => spliced(bytes, at, 1 + random.int(8), Buffer.alloc(0)),
  (random, bytes, at) => spliced(bytes, at, 0, Buffer.concat(Array(200).fill(bytes.subarray(at, at + random.int(9))))),
  (_, bytes, at) => bytes.subarray(0, at),
];

function spliced(bytes, at, count, insert) {
  return Buffer.concat([bytes.subarray(0, at), insert, bytes.subarray(at + count)]);
}

/** A copy with one to three pieces of damage, half of them near the start, where the headers are. */
export function mutate(random, bytes) {
  let result = bytes;
  for (let count = 1 + random.int(3); count > 0; count--) {
    const at = random.int(random.int(2) === 0 ? result.length : Math.min(result.length, 32));
    result = random.pick(MUTATIONS)(random, result, at);
  }
  return result;
}
