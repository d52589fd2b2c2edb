import { anomaliesOf } from '../../api/anomalies.js';
import { checkChoice, invalid, isObject } from '../../api/handles/arguments.js';
import type { Context } from '../../api/handles/context.js';
import { subjectOf } from '../../api/handles/subjects.js';
import type { KafkaRecord, NewRecord, ReadOptions } from '../../api/handles/types.js';
import { describeAnomalies } from '../../history/anomalies/describe-anomalies.js';
import { HttpError } from './http-error.js';
import { type Call, type Route, withoutNulls } from './router.js';
import type { ServedCluster } from './served-cluster.js';

const BASE64 = /^([\w+/-]{4})*([\w+/-]{2}==|[\w+/-]{3}=)?$/;

/** What is in the cluster: records, a group's lag, and anomalies. */
export function recordRoutes({ kafka }: ServedCluster): Route[] {
  async function append({ id, fields }: Call) {
    const { records } = fields;
    if (!Array.isArray(records) || !records.every(isObject))
      throw invalid('records', 'a list of { key, value }', records);
    const read = encodingOf(fields) === 'base64' ? fromBase64 : (record: object) => record;
    const given = records.map(({ value, ...rest }) => ({ ...withoutNulls(rest), value }));
    await kafka.topic(id).append(given.map(read) as NewRecord[]);
    return { status: 201, json: { appended: records.length } };
  }

  async function read({ id, fields }: Call) {
    const encoding = encodingOf(fields);
    const records = await kafka.topic(id).records({ isolation: fields.isolation as ReadOptions['isolation'] });
    return { json: { records: records.map((record) => describe(record, encoding)) } };
  }

  async function lag({ id }: Call) {
    const group = kafka.group(id);
    return { json: { lag: await group.lag(), offsets: await group.offsets() } };
  }

  async function anomalies() {
    // All of a cluster's handles share one context.
    const found = await anomaliesOf((subjectOf(kafka.group('any')) as { context: Context }).context.admin);
    if (!found) throw new HttpError('conflict', 'Nothing was ever written or consumed, so there is nothing to check.');
    return { json: { anomalies: found.map((one) => ({ kind: one.kind, message: describeAnomalies([one])[0] })) } };
  }

  return [
    { method: 'POST', path: '/v1/topics/:id/records', fields: ['records', 'encoding'], handle: append },
    { method: 'GET', path: '/v1/topics/:id/records', fields: ['isolation', 'encoding'], handle: read },
    { method: 'GET', path: '/v1/groups/:id/lag', handle: lag },
    { method: 'GET', path: '/v1/anomalies', handle: anomalies },
  ];
}

function encodingOf({ encoding = 'utf8' }: Call['fields']): BufferEncoding {
  checkChoice('encoding', encoding, ['utf8', 'base64']);
  return encoding as BufferEncoding;
}

function fromBase64({ key, value, headers = {}, ...rest }: Record<string, unknown>, index: number): object {
  const bytes = (field: string, text: unknown) => {
    if (text === null || text === undefined) return text;
    if (typeof text === 'string' && BASE64.test(text)) return Buffer.from(text, 'base64');
    throw invalid(`records[${index}].${field}`, 'base64', text);
  };
  if (!isObject(headers)) throw invalid(`records[${index}].headers`, 'an object', headers);
  const pairs = Object.entries(headers).map(([name, text]) => [name, bytes(`headers.${name}`, text)]);
  return { ...rest, key: bytes('key', key), value: bytes('value', value), headers: Object.fromEntries(pairs) };
}

function describe({ partition, offset, timestamp, bytes }: KafkaRecord, encoding: BufferEncoding) {
  const text = (content: Buffer | null) => content?.toString(encoding) ?? null;
  const headers = bytes.headers.map(([name, content]) => [name, text(content)]);
  return { partition, offset, timestamp, key: text(bytes.key), value: text(bytes.value), headers };
}
