import { type ApiName, type Request, stableVersions } from '../../../kafka/protocol/apis.js';
import { type Uuid, ZERO_UUID } from '../../../kafka/protocol/tables.js';
import { hasField, type Layout, type Level, layoutOf } from './layout.js';

export type Struct = Record<string, unknown>;
export type TopicNames = (id: Uuid) => string | undefined;

export const SCOPE_KEYS = ['group', 'transactionalId', 'topic', 'partition'] as const;
export type ScopeKey = (typeof SCOPE_KEYS)[number];

/** Which parts of a request are meant. An empty one means all. */
export interface Scope {
  readonly group?: string;
  readonly transactionalId?: string;
  readonly topic?: string;
  readonly partition?: number;
}

/** The smallest piece of a request that can fail alone, such as one partition of a Produce. */
export interface Part extends Scope {
  readonly topicId?: Uuid;
  /** The item of the request's outermost list that it is in. */
  readonly item?: unknown;
}

const COORDINATOR_KEY_TYPES: Record<number, ScopeKey> = { 0: 'group', 1: 'transactionalId' };
const CONFIG_RESOURCE_TYPES: Record<number, ScopeKey> = { 2: 'topic', 32: 'group' };

export function inScope(part: Scope, scope: Scope): boolean {
  return SCOPE_KEYS.every((key) => scope[key] === undefined || scope[key] === part[key]);
}

/** A request with no list, or with an empty one, is one part. */
export function partsOf(request: Request, topicNames: TopicNames): Part[] {
  const parts: Part[] = [];
  mapParts(request, topicNames, (part) => parts.push(part) > 0);
  return parts;
}

/** The request with only the parts that `keep` accepts. */
export function filterParts(request: Request, topicNames: TopicNames, keep: (part: Part) => boolean): Request {
  return { ...request, body: mapParts(request, topicNames, keep) } as Request;
}

/** The request's body, with a name beside every topic id that is known. */
export function withTopicNames(request: Request, topicNames: TopicNames): Struct {
  const fill = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(fill);
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
    const struct: Struct = Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fill(inner)]));
    const nameField = ['name', 'topic'].find((field) => field in struct && !struct[field]);
    if (nameField && typeof struct.topicId === 'string') {
      struct[nameField] = topicNames(struct.topicId) ?? struct[nameField];
    }
    return struct;
  };
  return fill(request.body) as Struct;
}

/** What some version of this API's requests can name. */
export function scopeKeysOf(api: ApiName): Set<ScopeKey> {
  const keys = new Set<ScopeKey>();
  const visit = (layout: Layout): void => {
    if (hasField(layout, 'groupId')) keys.add('group');
    if (hasField(layout, 'transactionalId')) keys.add('transactionalId');
    for (const level of layout.levels) {
      if (level.kind === 'coordinator') for (const key of Object.values(COORDINATOR_KEY_TYPES)) keys.add(key);
      else if (level.kind === 'resource') for (const key of Object.values(CONFIG_RESOURCE_TYPES)) keys.add(key);
      else if (level.kind !== 'entry') keys.add(level.kind);
      visit(level);
    }
  };
  const [first, last] = stableVersions(api);
  for (let version = first; version <= last; version++) visit(layoutOf(api, 'request', version));
  return keys;
}

/** Visits every part, and rebuilds the body from those that are kept. */
function mapParts(request: Request, topicNames: TopicNames, keep: (part: Part) => boolean): Struct {
  const body: Struct = request.body;

  const enter = (level: Level, item: unknown, outer: Part): Part => {
    const struct = item as Struct;
    const key = level.fields.length === 0 ? item : level.keyField && struct[level.keyField];
    const part = { item, ...outer };
    if (level.kind === 'entry') return part;
    if (level.kind === 'coordinator') return named(part, COORDINATOR_KEY_TYPES[Number(body.keyType)], key);
    if (level.kind === 'resource') return named(part, CONFIG_RESOURCE_TYPES[Number(struct.resourceType)], key);
    const topicId = hasField(level, 'topicId') && struct.topicId !== ZERO_UUID ? String(struct.topicId) : undefined;
    return topicId ? named({ ...part, topicId }, 'topic', key || topicNames(topicId)) : named(part, level.kind, key);
  };

  const rebuild = (layout: Layout, item: unknown, part: Part): unknown => {
    const struct = item as Struct;
    const levels = layout.levels.filter((level) => itemsOf(struct, level).length > 0);
    if (levels.length === 0) return keep(part) ? item : undefined;
    const lists = levels.map((level) => {
      const items = itemsOf(struct, level).map((inner) => rebuild(level, inner, enter(level, inner, part)));
      return [level.listField, items.filter((inner) => inner !== undefined)] as const;
    });
    const isEmpty = item !== body && lists.every(([, items]) => items.length === 0);
    return isEmpty ? undefined : { ...struct, ...Object.fromEntries(lists) };
  };

  return (rebuild(layoutOf(request.api, 'request', request.version), body, outermost(request)) ?? body) as Struct;
}

function outermost({ api, body }: Request): Part {
  if (api === 'FindCoordinator') return named({}, COORDINATOR_KEY_TYPES[body.keyType], body.key || undefined);
  const { groupId, transactionalId, v3AndBelowTransactionalId }: Struct = body;
  const part = named({}, 'group', groupId || undefined);
  return named(part, 'transactionalId', transactionalId || v3AndBelowTransactionalId || undefined);
}

function named(part: Part, key: ScopeKey | undefined, value: unknown): Part {
  return key === undefined || value === undefined || value === null ? part : { ...part, [key]: value };
}

export function itemsOf(struct: Struct, level: Level): readonly unknown[] {
  return (struct[level.listField] as unknown[] | null | undefined) ?? [];
}
