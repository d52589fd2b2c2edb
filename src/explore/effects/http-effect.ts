import type { SeenHttpCall } from '../../intercept/calls/call.js';
import { withoutSecrets } from '../../intercept/calls/secrets.js';
import { isTelemetry } from '../../intercept/http/telemetry.js';
import {
  type Effect,
  type Field,
  fieldsOf,
  IDEMPOTENCY_KEY,
  keyedEffect,
  labelOf,
  type Sink,
  VERSION_FIELD,
} from './effect.js';
import { isReadByPost } from './http-reads.js';

/** A second of these leaves what the first did, by HTTP's own rules. */
const IDEMPOTENT_METHODS = ['PUT', 'DELETE'];
/** Whether the message is compressed, and its length in four bytes. */
const GRPC_PREFIX_BYTES = 5;

interface Write {
  readonly sink: Sink;
  readonly call: SeenHttpCall;
  /** Read last, since a stream goes on after its answer has begun. */
  readonly body: () => Buffer;
  readonly isStartUp: boolean;
}

/** The HTTP writes of one run. */
export class HttpWrites {
  /** The labels of the POSTs that were taken for reads. */
  readonly reads = new Set<string>();
  private readonly writes: Write[] = [];

  /** Each write, and for a URL that was given different contents, the one that it is left with. */
  get effects(): Effect[] {
    // By URL, where each write replaces the one before.
    const resources = new Map<string, Effect[]>();
    const all = this.writes.flatMap((write) => {
      const effects = effectsOf(write);
      const { method, host, path, query, headers } = write.call;
      const hasVersion = ({ fields }: Effect) => fields.some(([name]) => VERSION_FIELD.test(name));
      const url = `${host}${path}?${query}`;
      if (IDEMPOTENT_METHODS.includes(method) && !('if-match' in headers) && !effects.some(hasVersion))
        resources.set(url, [...(resources.get(url) ?? []), ...effects]);
      return effects;
    });
    const replaced = [...resources.values()].filter((own) => new Set(own.map((one) => one.idempotencyKey)).size > 1);
    const last = replaced.map((own) => own.at(-1) as Effect);
    return [...all, ...last.map(({ sink, fields }) => ({ sink: { ...sink, method: `last ${sink.method}` }, fields }))];
  }

  /** Gives its sink, if it is a write. */
  add(call: SeenHttpCall, body: () => Buffer, isStartUp: boolean, status?: string): Sink | undefined {
    if (isTelemetry(call)) return undefined;
    const sink = { kind: 'HTTP', name: call.host + routeOf(call.path), method: call.method } as const;
    const isRead = isReadByPost(call, status);
    if (isRead) this.reads.add(labelOf(sink));
    else this.writes.push({ sink, call, body, isStartUp });
    return isRead ? undefined : sink;
  }
}

function routeOf(path: string): string {
  // The digit in "shop.v1.Payments" is no id.
  return withoutSecrets(path).replace(/[^/]+/g, (part) =>
    /\d/.test(part.replace(/(^|\.)v\d+(\.|$)/, '')) ? '*' : part,
  );
}

/** One for a request, and one for each message of a gRPC stream. */
function effectsOf({ sink, call: { method, path, query, headers }, body, isStartUp }: Write): Effect[] {
  const keyHeaders = Object.entries(headers).filter(([name]) => IDEMPOTENCY_KEY.test(`headers.${name}`));
  return contentsOf(body(), headers['content-type'] ?? '').map((content, index) => {
    const effect = keyedEffect(sink, [
      ...(routeOf(path) === path ? [] : fieldsOf('path', path)),
      ...(query === '' ? [] : fieldsOf('query', formOf(query))),
      ...content,
      ...keyHeaders.flatMap(([name, value]) => fieldsOf(`headers.${name}`, index > 0 ? `${value} ${index}` : value)),
    ]);
    const ownKey = IDEMPOTENT_METHODS.includes(method) ? JSON.stringify(effect.fields) : undefined;
    return { ...effect, isStartUp, idempotencyKey: effect.idempotencyKey ?? ownKey };
  });
}

function contentsOf(body: Buffer, type: string): Field[][] {
  if (body.length === 0) return [[]];
  if (/^application\/grpc(?!-web-text)/.test(type))
    return grpcMessages(body).map((message) => fieldsOf('body', message));
  return [fieldsOf('body', type.includes('x-www-form-urlencoded') ? formOf(body.toString()) : body)];
}

function grpcMessages(body: Buffer): Buffer[] {
  const messages: Buffer[] = [];
  for (let start = GRPC_PREFIX_BYTES; start <= body.length; ) {
    const end = start + body.readUInt32BE(start - 4);
    messages.push(body.subarray(start, end));
    start = end + GRPC_PREFIX_BYTES;
  }
  return messages;
}

function formOf(text: string): object {
  return Object.fromEntries(new URLSearchParams(text));
}
