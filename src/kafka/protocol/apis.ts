import { API_TABLES } from './generated/api-tables.js';
import type { ApiName, RequestBodies, ResponseBodies } from './generated/types.js';
import { messageCodec } from './struct-codec.js';
import type { VersionRange } from './tables.js';

export type { ApiName };
export type RequestBody<A extends ApiName> = RequestBodies[A];
export type ResponseBody<A extends ApiName> = ResponseBodies[A];

/** A message as one writes it: a field that is left out takes the schema's default. */
export type Draft<T> = T extends Buffer | readonly Buffer[]
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Draft<Item>[]
    : T extends object
      ? { readonly [K in keyof T]?: Draft<T[K]> }
      : T;

export type RequestDraft<A extends ApiName> = Draft<RequestBodies[A]>;
export type ResponseDraft<A extends ApiName> = Draft<ResponseBodies[A]>;

/** A decoded request. Checking `api` narrows `body`. */
export type Request<A extends ApiName = ApiName> = {
  [K in A]: {
    readonly api: K;
    readonly version: number;
    readonly correlationId: number;
    readonly clientId: string | null;
    readonly body: RequestBodies[K];
  };
}[A];

export type Response<A extends ApiName = ApiName> = {
  [K in A]: {
    readonly api: K;
    readonly version: number;
    readonly correlationId: number;
    readonly body: ResponseBodies[K];
  };
}[A];

export const API_NAMES = Object.keys(API_TABLES) as ApiName[];
const NAMES_BY_KEY = new Map(API_NAMES.map((name) => [API_TABLES[name].key, name]));

export function apiKey(api: ApiName): number {
  return API_TABLES[api].key;
}

export function apiName(key: number): ApiName | undefined {
  return NAMES_BY_KEY.get(key);
}

/** The versions that a Kafka 4.3.1 broker accepts. */
export function stableVersions(api: ApiName): VersionRange {
  const { request, lastVersionUnstable } = API_TABLES[api];
  return [request.versions[0], request.versions[1] - (lastVersionUnstable ? 1 : 0)];
}

/** The request as its receiver would decode it. The version defaults to the newest stable one. */
export function createRequest<A extends ApiName>(
  api: A,
  draft: RequestDraft<A>,
  header: { version?: number; correlationId?: number; clientId?: string | null } = {},
): Request<A> {
  const { version = stableVersions(api)[1], correlationId = 0, clientId = null } = header;
  const body = messageCodec(API_TABLES[api].request, version).complete(draft as Record<string, unknown>);
  return { api, version, correlationId, clientId, body } as Request<A>;
}

/** The response to `request`, as its receiver would decode it. */
export function createResponse<A extends ApiName>(
  { api, version, correlationId }: { api: A; version: number; correlationId: number },
  draft: ResponseDraft<A>,
): Response<A> {
  const body = messageCodec(API_TABLES[api].response, version).complete(draft as Record<string, unknown>);
  return { api, version, correlationId, body } as Response<A>;
}

export function expectsResponse(request: Request): boolean {
  return !(request.api === 'Produce' && request.body.acks === 0);
}
