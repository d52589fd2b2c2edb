import { expect, test } from 'vitest';
import { BrokerConfig } from '../../../../src/kafka/cluster/config/broker-config.js';
import { topicSettings } from '../../../../src/kafka/cluster/config/setting.js';
import { TopicConfig } from '../../../../src/kafka/cluster/config/topic-config.js';

test('values are parsed by their type', () => {
  const broker = new BrokerConfig({ 'auto.create.topics.enable': ' FALSE ' });
  const topic = new TopicConfig(broker, { 'cleanup.policy': 'compact, delete,compact' });
  expect([broker.get('auto.create.topics.enable'), broker.get('num.partitions')]).toEqual([false, 1]);
  expect([topic.get('cleanup.policy'), topic.get('flush.ms')]).toEqual([['compact', 'delete'], 2 ** 63]);
});

test("a topic's own value beats a broker's, the cluster's and a static one, in that order, at once", () => {
  const broker = new BrokerConfig({ 'log.roll.hours': '2' });
  const topic = new TopicConfig(broker, {});
  expect(topic.get('segment.ms')).toBe(7_200_000);
  broker.setDynamic({ 'log.roll.ms': '30' });
  expect(topic.get('segment.ms')).toBe(30);
  broker.setDynamic({ 'log.roll.ms': '30' }, { 'log.roll.ms': '20' });
  expect(topic.get('segment.ms')).toBe(20);
  expect(new TopicConfig(broker, { 'segment.ms': '10' }).get('segment.ms')).toBe(10);
});

test("a default broker gives every topic setting the topic's own default", () => {
  const broker = new BrokerConfig({});
  for (const [key, setting] of topicSettings) expect(broker.topicDefaultText(setting), key).toBe(setting.default);
});

test('a retention of -1 hours is for ever', () => {
  expect(new BrokerConfig({ 'log.retention.hours': '-1' }).topicDefault(topicSettings.get('retention.ms'))).toBe(-1);
});
