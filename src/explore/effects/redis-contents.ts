import type { FaultControl } from '../../api/views.js';
import type { Redis } from '../../servers/types.js';
import { type Effect, EXPIRES, fieldsOf, type SavedKey, type Sink, withoutGenerated } from './effect.js';

/** For each type, the command that reads a key, and how many words of its answer make one entry. */
const READS: Readonly<Record<string, readonly [words: string[], size: number]>> = {
  string: [['GET'], 1],
  list: [['LRANGE', '0', '-1'], 1],
  set: [['SMEMBERS'], 1],
  hash: [['HGETALL'], 2],
  zset: [['ZRANGE', '0', '-1', 'WITHSCORES'], 2],
  stream: [['XRANGE', '-', '+'], 1],
};

/** Runs a command, and gives each word in hex. As text, binary ones would be mangled. */
const IN_HEX = `local function hex(reply)
  if type(reply) ~= 'table' then
    return (string.gsub(reply or '', '.', function(byte) return string.format('%02x', string.byte(byte)) end))
  end
  for index, part in ipairs(reply) do reply[index] = hex(part) end
  return reply
end
return hex(redis.call(unpack(ARGV)))`;

/** A script's SELECT ends with the script. */
const RESTORE = "redis.call('SELECT', ARGV[1]); return redis.call('RESTORE', ARGV[2], 86400000, ARGV[3], 'REPLACE')";

export async function saveKeys(
  { servers }: Pick<FaultControl, 'servers'>,
  keys: readonly string[],
): Promise<SavedKey[]> {
  const saved: SavedKey[] = [];
  for (const [server, redis] of keys.length > 0 ? servers.redises.entries() : []) {
    await inEachDatabase(redis, async (database) => {
      for (const key of keys) {
        const dump = await redis.call<string>('EVAL', IN_HEX, 0, 'DUMP', key);
        if (dump !== '') saved.push({ server, database, key, dump });
      }
    });
  }
  return saved;
}

export async function restoreKey(
  { servers }: Pick<FaultControl, 'servers'>,
  { server, database, key, dump }: SavedKey,
): Promise<void> {
  await servers.redises[server]?.call('EVAL', RESTORE, 0, database, key, Buffer.from(dump, 'hex'));
}

export function redisSinkOf(key: string): Sink {
  return { kind: 'Redis', name: withoutGenerated(key.replace(/:.*/s, '')) };
}

/** Each member of each key. */
export async function entriesOf(redis: Redis): Promise<Effect[]> {
  const effects: Effect[] = [];
  await inEachDatabase(redis, async () => {
    const keys = await redis.call<string[]>('KEYS', '*');
    effects.push(...(await Promise.all(keys.map((key) => entriesOfKey(redis, key)))).flat());
  });
  return effects;
}

async function inEachDatabase(redis: Redis, work: (database: string) => Promise<void>): Promise<void> {
  for (const [, database = ''] of (await redis.call<string>('INFO', 'keyspace')).matchAll(/^db(\d+):/gm)) {
    const selected = Number(/ db=(\d+)/.exec(await redis.call<string>('CLIENT', 'INFO'))?.[1] ?? 0);
    await redis.call('SELECT', database);
    await work(database);
    await redis.call('SELECT', selected);
  }
}

async function entriesOfKey(redis: Redis, key: string): Promise<Effect[]> {
  const [type, leftMs] = await Promise.all([redis.call<string>('TYPE', key), redis.call<number>('PTTL', key)]);
  if (type === 'none') return [];
  const [[command = '', ...args], size] = READS[type] ?? [['DUMP'], 1];
  const words = [fromHex(await redis.call('EVAL', IN_HEX, 0, command, key, ...args))].flat();
  const sink = redisSinkOf(key);
  // A crash between a write and its EXPIRE leaves a key for good, so the lifetime is a field too.
  const [lifetime, expiry] = leftMs < 0 ? [[], {}] : [fieldsOf(EXPIRES, true), { expiry: { key, leftMs } }];
  return words.flatMap((word, index) => {
    if (index % size !== 0) return [];
    const entry = fieldsOf('value', entryOf(type, word, words[index + 1]));
    return { sink, fields: [...fieldsOf('key', key), ...entry, ...lifetime], ...expiry };
  });
}

function entryOf(type: string, word: unknown, next: unknown): unknown {
  if (type === 'hash') return { [String(word)]: next };
  if (type === 'zset') return { member: word, score: next };
  return type === 'stream' ? inPairs((word as [Buffer, Buffer[]])[1]) : word;
}

function fromHex(reply: unknown): unknown {
  return Array.isArray(reply) ? reply.map(fromHex) : Buffer.from(String(reply), 'hex');
}

function inPairs(words: readonly Buffer[]): object {
  return Object.fromEntries(words.flatMap((name, index) => (index % 2 === 0 ? [[name, words[index + 1]]] : [])));
}
