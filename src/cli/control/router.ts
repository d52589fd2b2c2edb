import { unescape as decode } from 'node:querystring';
import { InvalidOptionError } from '../../base/errors.js';
import { nearest } from '../../base/nearest.js';
import { HttpError } from './http-error.js';

export interface Call {
  /** What stood for `:id` in the path. */
  readonly id: string;
  /** The query of a GET, and otherwise the body. The routes hand it to code that checks it. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** Fires when the client has gone. */
  readonly signal: AbortSignal;
}

export type Reply =
  { readonly status?: number; readonly json: unknown } | { readonly type: string; readonly text: string };

export interface Route {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly path: string;
  /** Any other is refused, since a misspelt one would do nothing. */
  readonly fields?: readonly string[];
  handle(call: Call): Reply | Promise<Reply>;
}

export function findRoute(routes: readonly Route[], method: string, path: string): { route: Route; id: string } {
  const matches = routes.flatMap((route) => {
    const match = new RegExp(`^${route.path.replace(':id', '([^/]+)')}/?$`).exec(path);
    return match ? { route, id: decode(match[1] ?? '') } : [];
  });
  const found = matches.find(({ route }) => route.method === method);
  if (found) return found;
  const allow = matches.map(({ route }) => route.method).join(', ');
  if (allow) throw new HttpError('method-not-allowed', `${path} takes ${allow}, not ${method}.`, { allow });
  const meant = nearest(
    path.replace(/^(\/v\d+)?/, '/v1').replace(/\/\d+(?=\/|$)/, '/:id'),
    routes.map((route) => route.path),
  );
  const advice = meant ? `Did you mean ${meant}?` : 'GET /v1 lists the routes.';
  throw new HttpError('not-found', `There is no route ${path}. ${advice}`);
}

export function fieldsFor(route: Route, query: URLSearchParams, body: Record<string, unknown>): Call['fields'] {
  const asked = Object.fromEntries(query);
  const [fields, misplaced, place] = route.method === 'GET' ? [asked, body, 'query'] : [body, asked, 'JSON body'];
  const known = route.fields ?? [];
  const wrong = Object.keys(misplaced)[0] ?? Object.keys(fields).find((name) => !known.includes(name));
  if (wrong !== undefined) {
    const takes = known.length === 0 ? 'no fields' : `only ${known.join(', ')}, in its ${place}`;
    throw new InvalidOptionError(wrong, `${route.method} ${route.path} takes ${takes}.`);
  }
  const repeated = known.find((name) => query.getAll(name).length > 1);
  if (repeated) throw new InvalidOptionError(repeated, 'it is given twice. Keep one.');
  return withoutNulls(fields);
}

/** Many languages write a field that was not set as null. */
export function withoutNulls(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}
