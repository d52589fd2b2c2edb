import type { Event } from '../base/events/events.js';
import type { Json, MessageEvent } from '../base/events/wire-events.js';
import { brokerSettingOf } from '../kafka/cluster/config/listener-keys.js';
import { errorName } from '../kafka/protocol/error-codes.js';
import { API_TABLES } from '../kafka/protocol/generated/api-tables.js';
import { type FieldTable, inRange } from '../kafka/protocol/tables.js';
import { previewBatch, summarizeBatch } from './batches.js';
import type { ExchangeEntry, HappeningEntry, TopicNames } from './entries.js';
import type { Link } from './traffic.js';

type Struct = Readonly<Record<string, unknown>>;

/** Ports differ from run to run, and histories end up in logs. */
const LEFT_OUT = new Set(['port', 'authBytes', 'hmac', 'salt', 'saltedPassword']);
const PRIVATE_SETTING = /(^|\.)(listeners|voters|bootstrap\.servers|password|jaas\.config|keystore\.key|secret)$/;

function isPrivate(setting: string): boolean {
  return PRIVATE_SETTING.test(setting) || brokerSettingOf(setting)?.type === 'password';
}

export function whereFrom(link: Link, clientId: string | null | undefined) {
  return {
    connection: link.id,
    broker: link.broker,
    ...(link.process !== undefined && { process: link.process }),
    ...(typeof clientId === 'string' && { clientId }),
  };
}

export function toEvent(entry: ExchangeEntry | HappeningEntry, topicName: TopicNames): Event {
  if (entry.kind !== 'happening') return { time: entry.time, ...toMessageEvent(entry, topicName) };
  // The round trip copies it, and drops keys that are undefined.
  return JSON.parse(JSON.stringify({ time: entry.time, ...entry.happening }));
}

function toMessageEvent({ kind, exchange }: ExchangeEntry, topicName: TopicNames): MessageEvent {
  const { api, version, correlationId, clientId } = exchange.request;
  const message = { request: exchange.request, applied: exchange.outcome, response: exchange.response }[kind];
  const { fields } = API_TABLES[api][kind === 'request' ? 'request' : 'response'];
  const body = message ? structToJson(fields, message.body, message.version, topicName) : null;
  const who = kind !== 'request' && exchange.principal && { principal: exchange.principal };
  return { type: kind, ...whereFrom(exchange.link, clientId), ...who, api, version, correlationId, body };
}

function structToJson(fields: readonly FieldTable[], struct: Struct, version: number, topicName: TopicNames): Json {
  const json: Record<string, Json> = {};
  const isPrivateSetting = typeof struct.name === 'string' && isPrivate(struct.name);
  for (const field of fields) {
    const { name } = field;
    const value = struct[name];
    if (LEFT_OUT.has(name) || (name === 'value' && isPrivateSetting)) continue;
    if (inRange(version, field.versions)) {
      const convert = (item: unknown) => valueToJson(field, item, version, topicName);
      json[name] = field.array && Array.isArray(value) ? value.map(convert) : convert(value);
      if (name === 'errorCode' && value) json.errorName = errorName(Number(value));
    } else if ((name === 'name' || name === 'topic') && typeof struct.topicId === 'string') {
      json[name] = topicName(struct.topicId) ?? null;
    }
  }
  return json;
}

function valueToJson(field: FieldTable, value: unknown, version: number, topicName: TopicNames): Json {
  if (value === null || value === undefined) return null;
  if (Buffer.isBuffer(value)) return value.toString('base64');
  if (field.type === 'struct') return structToJson(field.fields ?? [], value as Struct, version, topicName);
  if (field.name === 'records' && Array.isArray(value)) {
    return value.map((head) => ({ ...summarizeBatch(head), preview: previewBatch(head) }));
  }
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  return typeof value === 'string' || typeof value === 'boolean' ? value : null;
}
