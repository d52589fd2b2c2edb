import { handlers } from '../../../src/kafka/broker/handlers/index.js';
import { encodeRequest } from '../../../src/kafka/protocol/frames.js';
import { mutate } from './absurd.js';
import { checkLogs } from './check-logs.js';
import { TOPICS } from './plausible.js';
import { Requests } from './requests.js';
import { Rig } from './rig.js';
import { signedIn } from './sasl.js';

export const APIS = Object.keys(handlers);
const REQUESTS_PER_CASE = 100;
const PAUSES_MS = [1, 600, 11_000, 70_000];
export const AUTHORIZER = {
  'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
  'allow.everyone.if.no.acl.found': 'true',
};

/** A session keeps mostly to one subject, so that its requests build on each other. */
const SUBJECTS = [
  /^(Join|Sync|Leave)Group|^Heartbeat|^Offset(Commit|Fetch|Delete)|Groups$/,
  /^ConsumerGroup|^Offset(Commit|Fetch)|^JoinGroup/,
  /^Share|ShareGroupOffsets|^Produce/,
  /^StreamsGroup|^OffsetCommit/,
  /Txn|Producer|Transactions|^Produce/,
  /^(Produce|Fetch|ListOffsets|DeleteRecords|IncrementalAlterConfigs)/,
  /Config|Quotas|Telemetry|^Produce/,
  /./,
].map((pattern) => APIS.filter((api) => pattern.test(api)));

const MEMBER = { groupId: 'classic', sessionTimeoutMs: 300_000, rebalanceTimeoutMs: 10_000, protocolType: 'consumer' };
const OPENINGS = [
  ['JoinGroup', { ...MEMBER, protocols: [{ name: 'range' }] }, 3],
  ['InitProducerId', { transactionalId: 'txn', transactionTimeoutMs: 60_000 }],
];

export function prepared(
  random,
  brokerIds = random.int(4) === 0 ? [1, 2, 3] : [1],
  config = random.int(3) === 0 ? AUTHORIZER : {},
) {
  const rig = new Rig(random.fork('cluster'), brokerIds, config);
  const requests = new Requests(random, () => rig.clock.now());
  const topics = TOPICS.map((name) => ({
    name,
    numPartitions: -1,
    replicationFactor: -1,
    assignments: [0, 1].map((partitionIndex) => ({ partitionIndex, brokerIds })),
    configs: name === 'compacted' ? [{ name: 'cleanup.policy', value: 'compact' }] : [],
  }));
  const { call } = rig.connect();
  const created = call('CreateTopics', { topics, timeoutMs: 1000 });
  const [{ topicId }] = created.topics;
  requests.plausible.learn(created);
  for (const keyType of [0, 1]) call('FindCoordinator', { keyType, coordinatorKeys: ['any'] });
  call('FindCoordinator', { keyType: 2, coordinatorKeys: [`share:${topicId}:0`] });
  for (const [api, body, version] of OPENINGS) {
    requests.plausible.begin(api, 'classic');
    requests.plausible.learn(call(api, body, version) ?? {});
  }
  return { rig, requests };
}

/** Whatever was stored must also survive being loaded again, and being shown. */
function finish(rig, begin) {
  begin('the time after the last request', undefined, 0);
  rig.advance(70_000);
  checkLogs(rig.cluster);
  rig.cluster.machine(1).crash({ loseUnflushed: false });
  rig.cluster.machine(1).start(() => {});
  rig.advance(700_000);
  checkLogs(rig.cluster);
  rig.history.events();
  rig.history.timeline();
}

function session(random, begin, send) {
  const { rig, requests } = prepared(random);
  const subject = random.pick(SUBJECTS);
  let client;
  for (let count = 0; count < REQUESTS_PER_CASE; count++) {
    client ??= random.int(2) === 0 ? rig.connect() : signedIn(rig);
    const request = requests.make(random.pick(random.int(3) > 0 ? subject : APIS));
    const isReusable = send(client, request, requests.plausible) && client.connection.isOpen;
    if (!isReusable && random.int(2) === 0) client.connection.hungUp();
    if (!isReusable) client = undefined;
    if (random.int(15) > 0) continue;
    rig.advance(random.pick(PAUSES_MS));
  }
  finish(rig, begin);
}

/** Well-formed requests with absurd values. */
export function fuzzRequests(random, { begin, reach }) {
  session(random, begin, (client, request, plausible) => {
    begin(`${request.api} v${request.version}`, request);
    reach(`${request.api} sent`);
    const body = client.ask(request);
    if (body) plausible.learn(body);
    if (body && !hasError(body)) reach(`${request.api} accepted`);
    return body !== undefined;
  });
}

/** Damaged frames, in pieces. Most have their size put right, so that the message's parser meets the damage. */
export function fuzzFrames(random, { begin, reach }) {
  session(random, begin, (client, request) => {
    const frame = encodeRequest(request);
    const isSizeRight = random.int(5) > 0;
    const bytes = isSizeRight ? sized(mutate(random, frame.subarray(4))) : mutate(random, frame);
    begin(`damaged ${request.api} v${request.version}`, bytes);
    const cut = random.int(bytes.length);
    const answers = [...client.write(bytes.subarray(0, cut)), ...client.write(bytes.subarray(cut))];
    reach(answers.length > 0 ? 'frame answered' : client.connection.isOpen ? 'frame awaited' : 'frame refused');
    return isSizeRight && answers.length > 0;
  });
}

export function sized(message) {
  const size = Buffer.alloc(4);
  size.writeInt32BE(message.length);
  return Buffer.concat([size, message]);
}

export function hasError(value) {
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return false;
  return Object.entries(value).some(([name, field]) => (/errorCode$/i.test(name) ? field !== 0 : hasError(field)));
}
