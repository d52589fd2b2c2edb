import type { FaultControl } from '../../api/views.js';
import type { Postgres } from '../../servers/types.js';
import { type Effect, fieldsOf } from './effect.js';
import { entriesOf } from './redis-contents.js';
import { withSchemasApplied } from './schema-fields.js';

export const OWN_RELATIONS = `pg_class class JOIN pg_namespace namespace ON namespace.oid = relnamespace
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
