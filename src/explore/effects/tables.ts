import type { FaultControl } from '../../api/views.js';
import { OWN_RELATIONS } from './server-effects.js';

const TABLES = `SELECT class.oid::regclass::text AS name, lower(relname) AS bare, lower(nspname || '.' || relname) AS qualified
  FROM ${OWN_RELATIONS} AND relkind IN ('r', 'p') ORDER BY pg_table_is_visible(class.oid) DESC`;

/** Gives a function from a statement's subject to its table's name as a sink. A view or a function has none. */
export async function tableFinder({ servers }: Pick<FaultControl, 'servers'>) {
  const queries = servers.databases.map((one) => one.query<Record<'name' | 'bare' | 'qualified', string>>(TABLES));
  const tables = (await Promise.all(queries)).flat();
  return (subject = ''): string | undefined =>
    tables.find(({ bare, qualified }) => [bare, qualified].includes(subject.toLowerCase()))?.name;
}

export type TableFinder = Awaited<ReturnType<typeof tableFinder>>;
