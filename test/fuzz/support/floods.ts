import { createRequest } from '../../../src/kafka/protocol/apis.js';
import { checkLogs } from './check-logs.js';
import { crowdFor } from './crowds.js';
import { signedIn } from './sasl.js';
import { APIS, hasError, prepared } from './sessions.js';
import { assertLinear, SCANNED_LENGTH } from './work.js';

const LENGTH = 50_000;
/** Each of their items meets all ACLs or all settings, and the handler bounds that product. */
const HAS_OWN_LIMIT = /^(CreateTopics.topics|DeleteAcls.filters|DescribeConfigs.resources)$/;
const MOST_TRIES = 10;
const NUMBERED = /^(index|partition|partitionIndex)$/;

const isStruct = (value) => typeof value === 'object' && value !== null && !Buffer.isBuffer(value);

function listsIn(value, path) {
  if (!isStruct(value)) return [];
  const inner = Object.entries(value).flatMap(([name, field]) =>
    name === 'records' ? [] : listsIn(field, `${path}.${name}`),
  );
  return Array.isArray(value) && value.length > 0 ? [{ path, list: value }, ...inner] : inner;
}

/** Differs from the item in its offsets, or in its first name or index. A name of 22 characters may be a uuid. */
function variant(item, index) {
  if (typeof item === 'number') return index;
  if (typeof item === 'string') return item.length === 22 ? `${index}`.padEnd(22, 'A') : `${item}${index}`;
  if ('firstOffset' in item) return { ...item, firstOffset: 2 * index, lastOffset: 2 * index };
  const key = Object.keys(item).find((name) => (typeof item[name] === 'string' && item[name]) || NUMBERED.test(name));
  return key ? { ...item, [key]: variant(item[key], index) } : item;
}

/** One that is refused at the endpoint would find nothing. Not each API has such a request. */
function acceptable(api, rig, requests) {
  for (let tries = 1; ; tries++) {
    const request = requests.make(api, 0);
    const answer = signedIn(rig).ask(request);
    if (answer) requests.plausible.learn(answer);
    if (tries === MOST_TRIES || (!hasError(answer) && listsIn(request.body, api).length > 0)) return request;
  }
}

/** The seed picks the API. Each second round of the APIs meets a crowded cluster. */
function sceneOf(random, { seed, begin }) {
  const api = APIS[seed % APIS.length];
  const isCrowded = Math.floor(seed / APIS.length) % 2 === 1;
  // A lone broker is every coordinator.
  const { rig, requests } = prepared(random, isCrowded ? [1] : undefined);
  begin(`the cluster for ${api}`, undefined, 0);
  if (isCrowded) crowdFor(api, rig, requests.plausible);
  const { version, body } = acceptable(api, rig, requests);
  const flood = ({ path, list }, length) => {
    const [item] = list;
    const isRepeated = random.int(3) === 0 || /Types$|copartition/.test(path);
    while (list.length < length) list.push(isRepeated ? item : variant(item, list.length));
    const request = createRequest(api, body, { version });
    list.length = 1;
    begin(`${isRepeated ? 'repeated' : 'distinct'} ${path} v${version}`, request);
    return request;
  };
  return { rig, lists: listsIn(body, api), flood };
}

/** A sane request with one list so long that it strains the caps. */
export function fuzzFloods(random, task) {
  const { rig, lists, flood } = sceneOf(random, task);
  if (lists.length === 0) return;
  signedIn(rig).ask(flood(random.pick(lists), LENGTH));
  task.begin('the time after it', undefined, 0);
  rig.advance(1000);
  checkLogs(rig.cluster);
}

/** Lengthens each list in turn, and counts the work. A request is sent twice, so that it meets what it stored. */
export function fuzzScans(random, task) {
  const { rig, lists, flood } = sceneOf(random, task);
  for (const list of lists.filter(({ path }) => !HAS_OWN_LIMIT.test(path))) {
    const request = flood(list, SCANNED_LENGTH);
    for (let count = 0; count < 2; count++) assertLinear(() => signedIn(rig).ask(request));
  }
}
