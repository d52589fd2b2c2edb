import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTool } from '../../../specs/support/java-tool.js';
import { formatProperties } from '../../../src/targets/real/properties.js';
import { temporaryDirectory } from '../../targets/real/support/temporary-directory.js';
import { cluster } from '../support/cluster.js';

const security = {
  users: { alice: 'a "quoted\\" secret;' },
  mechanisms: ['PLAIN', 'SCRAM-SHA-512', 'OAUTHBEARER'],
  tls: { clientAuth: 'required' },
};

test.for(security.mechanisms)("Java's client signs in with %s over mutual TLS, again and again", async (mechanism) => {
  const config = { 'connections.max.reauth.ms': 1500 };
  const kafka = await cluster({ security, config, target: 'double', clock: 'real', topics: { orders: {} } });
  const file = join(temporaryDirectory(), 'client.properties');
  writeFileSync(file, formatProperties(kafka.clientSettings({ mechanism }).java));
  const producer = await startTool('VerifiableProducer', {
    'bootstrap-server': kafka.brokers[0],
    'command-config': file,
    topic: 'orders',
    throughput: 10,
  });
  const signsInAgain = () => {
    const signIns = kafka.history().filter(({ type, api }) => type === 'request' && api === 'SaslHandshake');
    return new Set(signIns.map(({ connection }) => connection)).size < signIns.length;
  };
  await producer.until(signsInAgain);
  const before = producer.reports.length;
  await producer.until((reports) => reports.slice(before + 1).some(({ name }) => name === 'producer_send_success'));
  await producer.kill();
  expect(producer.reports.filter(({ name }) => name === 'producer_send_error')).toEqual([]);
  expect((await kafka.topic('orders').records()).length).toBeGreaterThan(1);
});
