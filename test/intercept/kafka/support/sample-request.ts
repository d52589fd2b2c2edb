import { API_NAMES, createRequest, stableVersions } from '../../../../src/kafka/protocol/apis.js';
import { API_TABLES } from '../../../../src/kafka/protocol/generated/api-tables.js';
import { inRange } from '../../../../src/kafka/protocol/tables.js';

const TOPIC_IDS = ['AAAAAAAAAAAAAAAAAAAACg', 'AAAAAAAAAAAAAAAAAAAACw'];

/** The first item of every list is called `a` and numbered 0, and the second `b` and 1. */
export const NAMES = ['a', 'b'];
export const topicNames = (id) => NAMES[TOPIC_IDS.indexOf(id)];

export const everyVersion = API_NAMES.flatMap((api) => {
  const [first, last] = stableVersions(api);
  return Array.from({ length: last - first + 1 }, (_, index) => ({ api, version: first + index }));
});

/** A request with two items in every list. */
export function sampleRequest(api, version, overrides = {}) {
  const value = (field, index) => {
    if (field.type === 'struct') return struct(field.fields, index);
    if (field.type === 'string') return NAMES[index];
    if (field.type === 'uuid') return TOPIC_IDS[index];
    if (field.name === 'acks') return -1;
    if (field.name === 'resourceType') return 2;
    return field.type === 'int32' ? index : undefined;
  };
  const list = (field) => [value(field, 0), value(field, 1)].filter((item) => item !== undefined);
  const struct = (fields, index) =>
    Object.fromEntries(
      fields
        .filter((field) => inRange(version, field.versions))
        .map((field) => [field.name, field.array ? list(field) : value(field, index)]),
    );
  return createRequest(api, { ...struct(API_TABLES[api].request.fields, 0), ...overrides }, { version });
}
