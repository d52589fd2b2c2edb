import { expect, test } from 'vitest';
import { InvalidOptionError } from '../../../../src/base/errors.js';
import { checkBrokerSettings, checkTopicSettings } from '../../../../src/kafka/cluster/config/check-settings.js';
import { brokerSettings, topicSettings } from '../../../../src/kafka/cluster/config/setting.js';
import { smallClusterSettings } from '../../../../src/kafka/cluster/config/small-cluster.js';

const strictly = { mustAct: true };
const loosely = { mustAct: false };

test.for([
  ['num.partitons', '3', '"num.partitons" is not a broker setting. Did you mean "num.partitions"?'],
  ['autoCreateTopicsEnable', 'true', 'Did you mean "auto.create.topics.enable"?'],
  ['toString', '1', /"toString" is not a broker setting\.$/],
  ['retention.ms', '1', 'is a topic setting. Put it in a topic\'s config, or set "log.retention.ms" for all topics.'],
  ['num.partitions', '0', '"num.partitions" must be at least 1, not "0".'],
  ['num.partitions', '1.5', 'must be a whole number of at most 32 bits'],
  ['num.partitions', '2147483648', 'must be a whole number of at most 32 bits'],
  ['auto.create.topics.enable', 'yes', 'must be true or false'],
  ['compression.type', 'GZIP', 'must be one of uncompressed, zstd'],
  ['leader.replication.throttled.rate', '1', 'can only be set on a running broker'],
  [
    'max.connections',
    '2',
    '"max.connections" would matter on Kafka, and would do nothing in the double, which does not limit',
  ],
  ['log.cleaner.threads', '0', 'has a cleaner unless'],
  ['remote.log.storage.system.enable', 'true', 'has no tiered storage'],
  ['listener.name.a.connections.max.reauth.ms', '5', 'one "connections.max.reauth.ms" for all listeners'],
  ['ssl.client.auth', 'required', 'Use the option "security.tls"'],
])('the broker setting %s=%s is refused', ([key, value, message]) => {
  const check = () => checkBrokerSettings({ [key]: value }, strictly);
  expect(check).toThrow(InvalidOptionError);
  expect(check).toThrow(message);
});

test.for([
  [{ 'segment.byte': '1' }, 'Invalid option "topics.a.config": "segment.byte" is not a topic setting. Did you mean'],
  [{ 'message.max.bytes': '1' }, 'or set "max.message.bytes" for this topic'],
  [{ 'cleanup.policy': 'compact,drop' }, 'must be a list of compact, delete'],
  [{ 'cleanup.policy': 'compact,' }, 'no empty item'],
  [{ 'segment.ms': '9223372036854775808' }, 'at most 64 bits'],
  [{ 'min.cleanable.dirty.ratio': '1.5' }, 'at most 1'],
  [{ 'compression.gzip.level': '0' }, 'from 1 to 9, or -1'],
  [{ 'min.compaction.lag.ms': '2', 'max.compaction.lag.ms': '1' }, 'must be at most "max.compaction.lag.ms"'],
  [{ 'leader.replication.throttled.replicas': '*' }, 'does not throttle replication'],
])('the topic settings %j are refused', ([settings, message]) => {
  expect(() => checkTopicSettings(settings, 'topics.a.config', strictly)).toThrow(message);
});

test('a broker setting acts where the topic setting that it supplies does', () => {
  expect(() => checkBrokerSettings({ 'log.roll.hours': '1', 'message.max.bytes': ' 99 ' }, strictly)).not.toThrow();
});

test('a setting that no client can see passes with any value', () => {
  const broker = { 'num.io.threads': '2', 'log.dirs': '/data', 'log.cleaner.threads': '4', 'metric.reporters': 'a.B' };
  expect(() => checkBrokerSettings(broker, strictly)).not.toThrow();
  const topic = { preallocate: 'true', 'file.delete.delay.ms': '1', 'local.retention.ms': '1' };
  expect(() => checkTopicSettings(topic, 'config', strictly)).not.toThrow();
});

test('every other setting is refused for a reason of its own', () => {
  const reasonsIn = (settings, check) =>
    [...settings].flatMap(([key, { default: usual, oneOf = ['true', 'false', '1', '7', 'x'] }]) =>
      oneOf
        .filter((value) => value !== usual)
        .flatMap((value) => {
          try {
            check({ [key]: value });
            return [];
          } catch ({ message }) {
            return message;
          }
        }),
    );
  const reasons = [
    ...reasonsIn(brokerSettings, (one) => checkBrokerSettings(one, strictly)),
    ...reasonsIn(topicSettings, (one) => checkTopicSettings(one, 'config', strictly)),
  ];
  expect(reasons.join()).toContain('runs no Java classes');
  expect(reasons.filter((reason) => reason.includes('does not model it'))).toEqual([]);
});

test("every default passes, and so do a small cluster's settings and a listener's", () => {
  const defaults = (settings) =>
    Object.fromEntries(
      [...settings]
        .filter(([, one]) => one.default !== null && !one.dynamicOnly)
        .map(([key, one]) => [key, one.default]),
    );
  const listener = { 'listener.name.tls.ssl.client.auth': 'none', 'listener.name.sasl.plain.sasl.jaas.config': 'x' };
  const broker = { ...defaults(brokerSettings), ...smallClusterSettings(3), ...listener };
  expect(() => checkBrokerSettings(broker, loosely)).not.toThrow();
  expect(() => checkTopicSettings(defaults(topicSettings), 'config', strictly)).not.toThrow();
  expect(() => checkBrokerSettings(defaults(brokerSettings), strictly)).not.toThrow();
});
