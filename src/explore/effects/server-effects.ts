import type { FaultControl } from '../../api/views.js';
import type { Postgres, Redis } from '../../servers/types.js';
import { type Effect, EXPIRES, fieldsOf, type Sink, withoutGenerated } from './effect.js';
import { withSchemasApplied } from './schema-fields.js';

const OWN_RELATIONS = `pg_class class JOIN pg_namespace namespace ON namespace.oid = relnamespace
  WHERE nspname !~ '^(pg_|information_schema$|kafka_double$)'`;
const TABLES = `SELECT format('SELECT %L AS name, to_jsonb(whole.*)::text AS row FROM ONLY %I.%I whole',
  class.oid::regclass, nspname, relname) AS query FROM ${OWN_RELATIONS} AND relkind = 'r'`;
/** A lock that the app holds for good must not hang the run. */
const LOCK_TIMEOUT = "SET LOCAL lock_timeout = '5s'";

/** What the cluster's PostgreSQL and Redis hold. */
export async function storedEffects(control: Pick<FaultControl, 'servers' | 'registries'>): Promise<Effect[]> {
  const { databases, redises } = control.servers;
  const [registries, ...all] = await Promise.all([
    control.registries(),
    ...databases.map(rowsOf),
    ...redises.map(entriesOf),
  ]);
  return all.flat().map((effect) => ({ ...effect, fields: withSchemasApplied(effect.fields, registries) }));
}

export function redisSinkOf(key: string): Sink {
  return { kind: 'Redis', name: withoutGenerated(key.replace(/:.*/s, '')) };
}

/** Every row that is committed. */
async function rowsOf(database: Postgres): Promise<Effect[]> {
  const tables = await database.query<{ query: string }>(TABLES);
  if (tables.length === 0) return [];
  const all = `${LOCK_TIMEOUT}; ${tables.map(({ query }) => query).join(' UNION ALL ')}`;
  const rows = await database.query<{ name: string; row: string }>(all);
  return rows.map(({ name, row }) => ({ sink: { kind: 'table', name }, fields: fieldsOf('', row) }));
}

/** Leaves the gap in each sequence that a rolled-back insert would. */
export async function skipIds(database: Postgres, count: number): Promise<void> {
  await database.query(`SET LOCAL lock_timeout = '10ms';
    SELECT nextval(class.oid) FROM generate_series(1, ${count}), ${OWN_RELATIONS} AND relkind = 'S'`);
}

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

/** Each member of each key. */
async function entriesOf(redis: Redis): Promise<Effect[]> {
  const effects: Effect[] = [];
  for (const [, database = ''] of (await redis.call<string>('INFO', 'keyspace')).matchAll(/^db(\d+):/gm)) {
    const selected = Number(/ db=(\d+)/.exec(await redis.call<string>('CLIENT', 'INFO'))?.[1] ?? 0);
    await redis.call('SELECT', database);
    const keys = await redis.call<string[]>('KEYS', '*');
    effects.push(...(await Promise.all(keys.map((key) => entriesOfKey(redis, key)))).flat());
    await redis.call('SELECT', selected);
  }
  return effects;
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
