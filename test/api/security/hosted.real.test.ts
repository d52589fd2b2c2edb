import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pythonWithClient } from '../../../specs/spawn/python.js';
import { foreignCertificate } from '../../../specs/support/foreign-certificate.js';
import { flagsOf, javaCommand } from '../../../specs/support/java-command.js';
import { jaasEntry } from '../../../src/kafka/cluster/security/sasl/jaas.js';
import { formatProperties } from '../../../src/targets/real/properties.js';
import { project, repository } from '../../sim/loader/support.mjs';
import { cluster } from '../support/cluster.js';
import { HOSTED_OPTIONS, SERVICES } from './support/hosted.js';

const WAIT = { realTimeout: '3m', timeout: '10m' };
const onLinux = test.runIf(process.platform === 'linux');
const valuesIn = async (kafka) => (await kafka.topic('orders').records()).map(({ value }) => value);

onLinux("Python's clients reach every hosted service as they are", async () => {
  const python = await pythonWithClient();
  const kafka = await cluster(HOSTED_OPTIONS);
  const certifi = join(project({ 'certifi/cacert.pem': foreignCertificate().cert }), 'certifi', 'cacert.pem');
  const args = [join(__dirname, 'support', 'hosted.py'), JSON.stringify(Object.values(SERVICES)), certifi];
  await kafka.spawn(python, args).result(WAIT);
  expect(await valuesIn(kafka)).toHaveLength(4 * 3 + 3);
});

onLinux("Confluent's client for Node reaches Confluent Cloud as it is", async () => {
  const { address, username, password } = SERVICES['Confluent Cloud'];
  const kafkaJS = { brokers: [address], ssl: true, sasl: { mechanism: 'plain', username, password } };
  const client = JSON.stringify(join(repository, 'specs', 'node_modules', '@confluentinc', 'kafka-javascript'));
  const main = `const producer = new (require(${client}).KafkaJS.Kafka)(${JSON.stringify({ kafkaJS })}).producer();
    producer.connect().then(() => producer.send({ topic: 'orders', messages: [{ value: 'a' }] })).then(() => producer.disconnect());`;
  const kafka = await cluster(HOSTED_OPTIONS);
  await kafka.spawn(process.execPath, ['-e', main]).result(WAIT);
  expect(await valuesIn(kafka)).toEqual(['a']);
});

onLinux("Java's client reaches Event Hubs as it is", async () => {
  const { address, mechanism, username, password } = SERVICES['Event Hubs'];
  const settings = formatProperties({
    'security.protocol': 'SASL_SSL',
    'sasl.mechanism': mechanism,
    'sasl.jaas.config': jaasEntry(mechanism, { username, password }),
    'bootstrap.servers': address,
  });
  const file = join(project({ 'client.properties': settings }), 'client.properties');
  const flags = flagsOf({ 'bootstrap-server': address, 'command-config': file, topic: 'orders', 'max-messages': 1 });
  const [command, args] = await javaCommand('org.apache.kafka.tools.VerifiableProducer', flags);
  const kafka = await cluster(HOSTED_OPTIONS);
  await kafka.spawn(command, args).result(WAIT);
  expect(await valuesIn(kafka)).toEqual(['0']);
});
