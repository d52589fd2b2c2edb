import { isDeepStrictEqual } from 'node:util';
import { type ApiName, createResponse, type Request, type Response } from '../../../kafka/protocol/apis.js';
import { type ErrorName, Errors } from '../../../kafka/protocol/error-codes.js';
import { inRange } from '../../../kafka/protocol/tables.js';
import { hasField, type Layout, type Level, layoutOf } from '../parts/layout.js';
import { inScope, itemsOf, type Part, type Scope, type Struct, type TopicNames } from '../parts/parts.js';
import { type Carrier, carrierOf } from './carrier.js';

export interface Failure {
  readonly error: ErrorName;
  /** Which parts fail. */
  readonly scope: Scope;
  /** All that the request asks for. */
  readonly parts: readonly Part[];
  readonly topicNames: TopicNames;
}

/** What Kafka puts beside an error, where that is not the field's default. */
const UNKNOWNS: Partial<Record<ApiName, Struct>> = {
  Produce: { baseOffset: -1 },
  Fetch: { highWatermark: -1, abortedTransactions: null },
  OffsetFetch: { committedOffset: -1 },
  FindCoordinator: { nodeId: -1, port: -1 },
  DeleteRecords: { lowWatermark: -1 },
  InitProducerId: { producerEpoch: -1 },
  CreateDelegationToken: { issueTimestampMs: -1, expiryTimestampMs: -1, maxTimestampMs: -1 },
  DescribeShareGroupOffsets: { startOffset: -1 },
};

/** Why this request cannot be answered with the error, or nothing if it can. */
export function failureObstacle(request: Request, { error, scope, parts }: Failure): string | undefined {
  const carrier = carrierOf(request.api, request.version, error, scope);
  if (carrier === undefined) return `version ${request.version} has no field for ${error}`;
  const canCarry = parts.some((part) => inScope(part, scope) && reaches(part, carrier));
  return canCarry ? undefined : `it names nothing that could carry ${error}`;
}

/** The answer with the error on the failing parts. The other parts are as in `applied`, which is left untouched. */
export function errorAnswer(request: Request, { error, scope, parts }: Failure, applied?: Response): Response {
  const { api, version } = request;
  const carrier = carrierOf(api, version, error, scope) ?? [];
  const failed = (layout: Layout) => errorFields(request, layout, error);
  if (carrier.length === 0) return createResponse(request, failed(layoutOf(api, 'response', version)));

  const mark = (struct: Struct, [level, ...inner]: Carrier, part: Part): Struct => {
    if (level === undefined) return struct;
    const identity = identityOf(level, part);
    const items = itemsOf(struct, level) as readonly Struct[];
    const index = items.findIndex((item) => hasIdentity(item, identity));
    const item = inner.length === 0 ? { ...identity, ...failed(level) } : mark(items[index] ?? identity, inner, part);
    return { ...struct, [level.listField]: index < 0 ? [...items, item] : items.with(index, item) };
  };
  let body: Struct = applied?.body ?? {};
  for (const part of parts) if (inScope(part, scope) && reaches(part, carrier)) body = mark(body, carrier, part);
  return createResponse(request, body) as Response;
}

function errorFields({ api, version }: Request, { fields, errorField }: Layout, error: ErrorName): Struct {
  // With no message of its own, a client shows the error's standard one.
  const isNull = (name: string) => name === 'errorMessage' || (api === 'JoinGroup' && name === 'protocolName');
  const nulls = fields.filter(({ name, nullable }) => isNull(name) && inRange(version, nullable));
  return {
    ...UNKNOWNS[api],
    ...Object.fromEntries(nulls.map(({ name }) => [name, null])),
    [String(errorField)]: Errors[error],
  };
}

function reaches(part: Part, carrier: Carrier): boolean {
  return carrier.every(({ kind }) => {
    if (kind === 'topic') return (part.topic ?? part.topicId) !== undefined;
    return (kind === 'partition' ? part.partition : part.item) !== undefined;
  });
}

/** The fields by which the client knows which of its questions an item answers. */
function identityOf(level: Level, part: Part): Struct {
  const { kind, keyField } = level;
  const asked = part.item as Struct;
  if (kind === 'coordinator') return { key: part.item };
  if (kind === 'resource') return { resourceType: asked.resourceType, resourceName: asked.resourceName };
  if (kind === 'entry') {
    const echoed: Struct = { user: asked.name, ...asked };
    const names = level.fields.map(({ name }) => name).filter((name) => name in echoed && name !== 'topics');
    return Object.fromEntries(names.map((name) => [name, echoed[name]]));
  }
  return {
    ...(kind === 'topic' && part.topicId !== undefined && hasField(level, 'topicId') && { topicId: part.topicId }),
    ...(keyField !== undefined && part[kind] !== undefined && { [keyField]: part[kind] }),
  };
}

/** Items with no identity answer by their position. */
function hasIdentity(item: Struct, identity: Struct): boolean {
  const entries = Object.entries(identity);
  return entries.length > 0 && entries.every(([name, value]) => isDeepStrictEqual(item[name], value));
}
