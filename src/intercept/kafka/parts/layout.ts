import type { ApiName } from '../../../kafka/protocol/apis.js';
import { API_TABLES } from '../../../kafka/protocol/generated/api-tables.js';
import { type FieldTable, inRange } from '../../../kafka/protocol/tables.js';

/**
 * What the items of a list stand for. A `resource` is what a config belongs to, a `coordinator` is the key of a group or
 * of a transaction, and an `entry` is anything else, such as an ACL.
 */
export type LevelKind = 'group' | 'transactionalId' | 'topic' | 'partition' | 'resource' | 'coordinator' | 'entry';

/** One version of a message, or of an item in it. */
export interface Layout {
  readonly fields: readonly FieldTable[];
  readonly errorField: string | undefined;
  readonly levels: readonly Level[];
}

/** A list whose items succeed or fail apart from each other. */
export interface Level extends Layout {
  readonly kind: LevelKind;
  readonly listField: string;
  /** The field that holds an item's name or index. Without one the item is its own name, or has only an id. */
  readonly keyField: string | undefined;
}

const PLAIN_LISTS: Record<string, LevelKind> = {
  groups: 'group',
  groupIds: 'group',
  groupsNames: 'group',
  transactionalIds: 'transactionalId',
  topicNames: 'topic',
  partitions: 'partition',
  partitionIndexes: 'partition',
  coordinatorKeys: 'coordinator',
};

/** Lists that look like parts, but only tell the broker about the client's state. */
const NOT_PARTS = /^forgottenTopicsData$|Tasks$|^task(End)?Offsets$|^clientTags$/;

const layouts = new Map<string, Layout>();

/** Kafka's schemas name like things alike, so a message's parts can be read off its table. */
export function layoutOf(api: ApiName, side: 'request' | 'response', version: number): Layout {
  const key = `${api} ${side} ${version}`;
  const layout = layouts.get(key) ?? buildLayout(api, API_TABLES[api][side].fields, version, undefined);
  layouts.set(key, layout);
  return layout;
}

export function hasField(layout: Layout, name: string): boolean {
  return layout.fields.some((field) => field.name === name);
}

function buildLayout(api: ApiName, all: readonly FieldTable[], version: number, kind: LevelKind | undefined): Layout {
  const fields = all.filter((field) => inRange(version, field.versions));
  const lists = kind === 'partition' ? [] : fields.filter((field) => field.array && !NOT_PARTS.test(field.name));
  const levels = lists.flatMap((list) => buildLevel(api, list, version, kind) ?? []);
  return { fields, errorField: find(fields, /^(partitionE|e)rrorCode$/), levels };
}

function buildLevel(api: ApiName, list: FieldTable, version: number, outer: LevelKind | undefined): Level | undefined {
  const fields = list.fields?.filter((field) => inRange(version, field.versions));
  const [kind, keyField] = fields ? classify(api, list.name, fields) : [PLAIN_LISTS[list.name]];
  if (kind === undefined || (kind === 'partition') !== (outer === 'topic')) return undefined;
  if (kind === 'entry' && outer !== undefined) return undefined;
  return { ...buildLayout(api, fields ?? [], version, kind), kind, listField: list.name, keyField };
}

function classify(api: ApiName, listName: string, fields: readonly FieldTable[]): [LevelKind, string?] {
  const index = find(fields, /^(partition(Index|Id)?|index)$/);
  if (index && /partition/i.test(listName)) return ['partition', index];
  if (find(fields, /^groupId$/)) return ['group', 'groupId'];
  if (find(fields, /^transactionalId$/)) return ['transactionalId', 'transactionalId'];
  if (api === 'FindCoordinator') return ['coordinator', 'key'];
  if (api.endsWith('Configs') && find(fields, /^resourceName$/)) return ['resource', 'resourceName'];
  const topic = find(
    fields,
    /topic|^responses$|^results$/i.test(listName) ? /^(topic|topicName|name)$/ : /^(topic|topicName)$/,
  );
  return topic || find(fields, /^topicId$/) ? ['topic', topic] : ['entry'];
}

function find(fields: readonly FieldTable[], pattern: RegExp): string | undefined {
  return fields.find((field) => pattern.test(field.name))?.name;
}
