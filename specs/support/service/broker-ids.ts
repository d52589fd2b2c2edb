import { API_TABLES } from '../../../src/kafka/protocol/generated/api-tables.js';
import { inRange } from '../../../src/kafka/protocol/tables.js';

/** Every field that holds a broker's id, or a list of them, in the APIs that clients use. */
const ID_FIELDS = new Set([
  ...['brokerId', 'brokerIds', 'controllerId', 'leaderId', 'nodeId', 'preferredReadReplica', 'replicaId', 'voterId'],
  ...['replicas', 'addingReplicas', 'removingReplicas', 'offlineReplicas', 'replicaNodes', 'isrNodes'],
  ...['eligibleLeaderReplicas', 'lastKnownElr'],
]);
/** A broker's settings and its loggers are resources that are named by its id. */
const BROKER_RESOURCES = [4, 8];
const ID_SETTINGS = ['node.id', 'broker.id'];

/** Pairs ascending ids with 1, 2, 3…. The numbers that this displaces take the freed ones, so no two ever meet. */
export function numbering(actualIds) {
  const specIds = actualIds.map((_, index) => index + 1);
  const actual = [...actualIds, ...specIds.filter((id) => !actualIds.includes(id))];
  const spec = [...specIds, ...actualIds.filter((id) => !specIds.includes(id))];
  return {
    specIds,
    toSpec: (id) => spec[actual.indexOf(id)] ?? id,
    toActual: (id) => actual[spec.indexOf(id)] ?? id,
  };
}

/** A copy of a 'request' or a 'response' with each broker id put through `convert`. */
export function convertIds(kind, message, convert) {
  const { api, version, body } = message;
  // These two say "no leader to tell of" with the id 0.
  if (kind === 'response' && /^Share(Fetch|Acknowledge)$/.test(api) && body.nodeEndpoints.length === 0) return message;
  const convertText = (text) => (/^\d+$/.test(text) ? String(convert(Number(text))) : text);

  function convertStruct(fields, struct) {
    const copy = { ...struct };
    for (const { name, array, versions, fields: inner } of fields) {
      if (!inRange(version, versions) || struct[name] === null || !(inner || ID_FIELDS.has(name))) continue;
      const one = (value) => (inner ? convertStruct(inner, value) : convert(value));
      copy[name] = array ? struct[name].map(one) : one(struct[name]);
    }
    if (!api.includes('Config')) return copy;
    if (BROKER_RESOURCES.includes(copy.resourceType)) copy.resourceName = convertText(copy.resourceName);
    if (ID_SETTINGS.includes(copy.name)) copy.value = convertText(copy.value);
    return copy;
  }

  return { ...message, body: convertStruct(API_TABLES[api][kind].fields, body) };
}
