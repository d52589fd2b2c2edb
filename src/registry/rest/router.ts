import { messageOf, RegistryError } from '../errors.js';
import type { Store } from '../store/store.js';
import { Call } from './call.js';
import type { RegistryOperation, RegistryRequest } from './request.js';
import { ROUTES } from './routes.js';
import { Verbatim } from './schemas.js';

export const MAX_BODY_BYTES = 8 * 1024 * 1024;
const V1 = 'application/vnd.schemaregistry.v1+json';
const PRODUCED = [V1, 'application/vnd.schemaregistry+json', 'application/json'];
const CONSUMED = [...PRODUCED, 'application/octet-stream'];

export interface HttpRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly contentType: string | undefined;
  readonly accept: string | undefined;
  readonly body: string;
}

export interface Answer {
  readonly status: number;
  readonly errorCode?: number;
  readonly contentType: string;
  readonly body: string;
}

/** A request that was understood, and is yet to be applied. */
export interface Routed {
  readonly seen: RegistryRequest;
  apply(): Answer;
}

const TABLE = Object.entries(ROUTES).flatMap(([operation, routes]) =>
  Object.entries(routes).map(([route, handle]) => {
    const [method, path = ''] = route.split(' ');
    return { operation: operation as RegistryOperation, method, pattern: segmentsOf(path), handle };
  }),
);

/** Whether a path is in a part of the URL space that the registry uses. */
export function isRegistryPath(path: string): boolean {
  const [first] = segmentsOf(path);
  return TABLE.some(({ pattern }) => pattern[0] === first);
}

/** Throws a `RegistryError` for what no route can take. */
export function route(store: Store, request: HttpRequest): Routed {
  const { method, path } = request;
  const segments = segmentsOf(path).map(decode);
  const fitting = TABLE.filter(
    ({ pattern }) =>
      pattern.length === segments.length && pattern.every((part, at) => part[0] === ':' || part === segments[at]),
  );
  const found = fitting.find((candidate) => candidate.method === (method === 'HEAD' ? 'GET' : method));
  if (!found)
    throw fitting.length > 0
      ? new RegistryError(405, 'HTTP 405 Method Not Allowed')
      : new RegistryError(404, 'HTTP 404 Not Found');
  const contentType = negotiate(request.accept);
  const params: Record<string, string> = {};
  for (const [at, part] of found.pattern.entries()) if (part[0] === ':') params[part.slice(1)] = String(segments[at]);
  // The default context, spelt out.
  if (params.subject) params.subject = params.subject.replace(/^:\.:(?=.)/, '');
  const body = method === 'POST' || method === 'PUT' ? readJson(request) : undefined;
  const call = new Call(store, params, new URLSearchParams(/\?(.*)/.exec(path)?.[1]), body);

  const seen: RegistryRequest = {
    operation: found.operation,
    method,
    path,
    ...(params.subject !== undefined && { subject: params.subject }),
    ...(params.id !== undefined && { id: Number(params.id) }),
    ...(body !== undefined && { body }),
  };
  function apply(): Answer {
    try {
      const result = found?.handle(call);
      return { status: 200, contentType, body: result instanceof Verbatim ? result.text : JSON.stringify(result) };
    } catch (error) {
      return { ...errorAnswer(error), contentType };
    }
  }
  return { seen, apply };
}

export function errorAnswer(error: unknown): Answer {
  const { status, code } = error instanceof RegistryError ? error : { status: 500, code: 500 };
  const body = JSON.stringify({ error_code: code, message: messageOf(error) });
  return { status, errorCode: code, contentType: V1, body };
}

export function tooLarge(): RegistryError {
  return new RegistryError(413, `The body is larger than ${MAX_BODY_BYTES} bytes`);
}

function segmentsOf(path: string): string[] {
  return String(path.split('?')[0]).split('/').filter(Boolean);
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new RegistryError(400, `The path has a bad escape in "${segment}"`);
  }
}

function mediaType(header: string): string {
  return String(header.split(';')[0]).trim().toLowerCase();
}

function negotiate(accept: string | undefined): string {
  const accepted = (accept || '*/*').split(',').map(mediaType);
  const named = accepted.find((type) => PRODUCED.includes(type));
  if (named || accepted.includes('*/*') || accepted.includes('application/*')) return named ?? V1;
  throw new RegistryError(406, `HTTP 406 Not Acceptable. Accept one of ${PRODUCED.join(', ')}`);
}

function readJson({ contentType, body }: HttpRequest): unknown {
  if (contentType && !CONSUMED.includes(mediaType(contentType))) {
    throw new RegistryError(415, `HTTP 415 Unsupported Media Type. Send one of ${CONSUMED.join(', ')}`);
  }
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) throw tooLarge();
  try {
    return body === '' ? undefined : JSON.parse(body);
  } catch (error) {
    throw new RegistryError(400, `The body is not JSON: ${messageOf(error)}`);
  }
}
