import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACTING_BROKER_KEYS, ACTING_TOPIC_KEYS } from '../../../../../src/kafka/cluster/config/acting/index.js';
import { actingBrokerKeys } from '../../../../../src/kafka/cluster/config/effects.js';
import { boundKeyOf, groupSettings } from '../../../../../src/kafka/cluster/config/group-config.js';
import { brokerSettings, topicSettings } from '../../../../../src/kafka/cluster/config/setting.js';

const root = join(__dirname, '../../../../../src');
const source = readdirSync(root, { recursive: true })
  .filter((path) => path.endsWith('.ts') && !/cluster.config/.test(path))
  .map((path) => readFileSync(join(root, path), 'utf8'))
  .join('\n');
const keysRead = new Set(Array.from(source.matchAll(/\.(?:get|schedule)\(\s*'([\w.]+)'/g), ([, key]) => key));
for (const [, name] of source.matchAll(/`\$\{kind\}\.([\w.]+)`/g)) {
  for (const kind of ['consumer', 'share', 'streams']) keysRead.add(`${kind}.${name}`);
}

const bounds = [...groupSettings.keys()].flatMap((key) => [boundKeyOf(key, 'min'), boundKeyOf(key, 'max')]);

/** A broker setting also acts through the group setting that inherits from it, or that it bounds. */
const isRead = (key) => keysRead.has(key) || keysRead.has(key.replace(/^group\./, '')) || bounds.includes(key);

test('every setting that is said to act exists, and is read', () => {
  expect(ACTING_BROKER_KEYS.filter((key) => !brokerSettings.has(key) || !isRead(key))).toEqual([]);
  expect(ACTING_TOPIC_KEYS.filter((key) => !topicSettings.has(key) || !keysRead.has(key))).toEqual([]);
});

const page = readFileSync(join(root, '../docs/reference/configuration.md'), 'utf8');

function keysUnder(heading) {
  const rows = page.split(`### ${heading}\n`)[1].split('\n#')[0].match(/^\|.*/gm);
  return Array.from(rows.join().matchAll(/`([a-z.]+)`/g), ([, key]) => key).sort();
}

test('the manual lists exactly the settings that act', () => {
  const synonyms = ACTING_TOPIC_KEYS.flatMap((key) => topicSettings.get(key).synonyms ?? []).map(([key]) => key);
  expect(keysUnder('Of topics')).toEqual([...ACTING_TOPIC_KEYS, ...synonyms].sort());
  expect(keysUnder('Of brokers')).toEqual([...actingBrokerKeys].filter((key) => !synonyms.includes(key)).sort());
  expect(keysUnder('Of groups')).toEqual([...groupSettings.keys()].filter((key) => keysRead.has(key)).sort());
});
