import type { SeenHttpCall } from '../../intercept/calls/call.js';
import { withoutSecrets } from '../../intercept/calls/secrets.js';
import { type Effect, fieldsOf, IDEMPOTENCY_KEY, keyedEffect, type Sink } from './effect.js';

/** A second of these leaves what the first did, by HTTP's own rules. */
const IDEMPOTENT_METHODS = ['PUT', 'DELETE'];
/** With one of these the server can tell an old write from a new one. */
const VERSION_FIELD = /version|revision|seq|offset|updated|timestamp|etag/i;
const GRPC_READ = /\/(Batch)?(Get|List|Search|Query|Find|Lookup|Describe|Check|Watch)[^/]*$/;
const GRAPHQL_READ = /^\s*\{.*"query"\s*:\s*"(\s|\\n)*(query\b|\{)/s;
const OAUTH_REQUEST = /(^|&)grant_type=|"grant_type"\s*:/;

/** The HTTP writes of one run. */
export class HttpWrites {
  private readonly writes: Effect[] = [];
  /** By URL, where each write replaces the one before. */
  private readonly resources = new Map<string, Effect[]>();

  /** Each write, and for a URL that was given different contents, the one that it is left with. */
  get effects(): Effect[] {
    const replaced = [...this.resources.values()].filter(
      (all) => new Set(all.map((one) => one.idempotencyKey)).size > 1,
    );
    const last = replaced.map((all) => all.at(-1) as Effect);
    return [
      ...this.writes,
      ...last.map(({ sink, fields }) => ({ sink: { ...sink, method: `last ${sink.method}` }, fields })),
    ];
  }

  /** Gives its sink, if it is a write. */
  add(call: SeenHttpCall): Sink | undefined {
    const effect = httpEffect(call);
    if (!effect) return undefined;
    this.writes.push(effect);
    const { method, host, path, query, headers } = call;
    const isVersioned = 'if-match' in headers || effect.fields.some(([name]) => VERSION_FIELD.test(name));
    const url = `${host}${path}?${query}`;
    if (IDEMPOTENT_METHODS.includes(method) && !isVersioned)
      this.resources.set(url, [...(this.resources.get(url) ?? []), effect]);
    return effect.sink;
  }
}

/** Nothing for a POST that its protocol defines as a read, or as safe to repeat. */
function httpEffect({ method, host, path, query, headers, body }: SeenHttpCall): Effect | undefined {
  const type = headers['content-type'] ?? '';
  if (type.startsWith('application/grpc') && GRPC_READ.test(path)) return undefined;
  if (type.includes('vnd.schemaregistry') || GRAPHQL_READ.test(body) || OAUTH_REQUEST.test(body)) return undefined;
  const form = (text: string) => Object.fromEntries(new URLSearchParams(text));
  const route = withoutSecrets(path).replace(/[^/]+/g, (part) =>
    /\d/.test(part) && !/^v\d+$/.test(part) ? '*' : part,
  );
  const keyHeaders = Object.entries(headers).filter(([name]) => IDEMPOTENCY_KEY.test(`headers.${name}`));
  const effect = keyedEffect({ kind: 'HTTP', name: host + route, method }, [
    ...(route === path ? [] : fieldsOf('path', path)),
    ...(query === '' ? [] : fieldsOf('query', form(query))),
    ...(body === '' ? [] : fieldsOf('body', type.includes('x-www-form-urlencoded') ? form(body) : body)),
    ...keyHeaders.flatMap(([name, value]) => fieldsOf(`headers.${name}`, value)),
  ]);
  const ownKey = IDEMPOTENT_METHODS.includes(method) ? JSON.stringify(effect.fields) : undefined;
  return { ...effect, idempotencyKey: effect.idempotencyKey ?? ownKey };
}
