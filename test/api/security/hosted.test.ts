import { once } from 'node:events';
import { connect, createServer } from 'node:tls';
import { Admin } from '@platformatic/kafka';
import { describe, expect, onTestFinished, test } from 'vitest';
import { foreignCertificate } from '../../../specs/support/foreign-certificate.js';
import { serverCertificate } from '../../../src/intercept/net/tls/authority.js';
import { fileWith } from '../../cli/support/run-command.js';
import { cluster, kafkajs } from '../support/cluster.js';
import { HOSTED_OPTIONS, SERVICES } from './support/hosted.js';

const at = (address) => ({ host: address.split(':')[0], port: Number(address.split(':')[1]) });

/** "trusted", or the error's code. A child runs its source, too. */
function handshake(options, dial = connect) {
  return new Promise((resolve) => {
    const socket = dial(options, () => resolve('trusted') || socket.destroy());
    socket.on('error', ({ code }) => resolve(code));
  });
}

async function otherServer(certificate) {
  const server = createServer(certificate, (socket) => socket.on('error', () => {}).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { host: '127.0.0.1', port: server.address().port };
}

const HANDSHAKES = {
  simulated: (kafka, all) => kafka.run(() => Promise.all(all.map((one) => handshake(one)))).result(),
  async spawned(kafka, all, env) {
    const program = `Promise.all(${JSON.stringify(all)}.map((one) => (${handshake})(one, require('tls').connect)))
      .then((outcomes) => console.log(JSON.stringify(outcomes)))`;
    return JSON.parse(await kafka.spawn(process.execPath, ['-e', program], { env }).result({ realTimeout: '60s' }));
  },
};

describe.for(Object.entries(SERVICES))('an app for %s', ([, { address, mechanism, username, password, token }]) => {
  test('signs in with kafkajs', async () => {
    const kafka = await cluster(HOSTED_OPTIONS);
    const oauthBearerProvider = async () => ({ value: token });
    const sasl = { mechanism: mechanism.toLowerCase(), username, password, oauthBearerProvider };
    const app = kafka.run(() => kafkajs([address], { ssl: true, sasl }).admin().listTopics());
    expect(await app.result()).toEqual(['orders']);
  });

  test('signs in with @platformatic/kafka', async () => {
    const kafka = await cluster(HOSTED_OPTIONS);
    const sasl = { mechanism, ...(token ? { token } : { username, password }) };
    const app = kafka.run(() =>
      new Admin({ clientId: 'app', bootstrapBrokers: [address], tls: {}, sasl }).listTopics(),
    );
    expect(await app.result()).toEqual(['orders']);
  });
});

describe.for(Object.entries(HANDSHAKES))('a %s process', ([, handshakes]) => {
  test('trusts the cluster, and no other server or name', async () => {
    const [kafka, other] = [await cluster({ security: { tls: true } }), await cluster({ security: { tls: true } })];
    const own = at(kafka.brokers[0]);
    const outcomes = await handshakes(kafka, [
      own,
      { ...own, ca: kafka.clientSettings().kafkajs.ssl.ca },
      { ...own, ca: foreignCertificate().cert },
      { ...own, servername: 'elsewhere.example' },
      at(other.brokers[0]),
      await otherServer(serverCertificate(['127.0.0.1'])),
      await otherServer(foreignCertificate()),
    ]);
    expect(outcomes).toEqual([
      'trusted',
      'trusted',
      expect.stringMatching(/^UNABLE_TO|^SELF_SIGNED/),
      'ERR_TLS_CERT_ALTNAME_INVALID',
      expect.stringMatching(/^UNABLE_TO|^SELF_SIGNED/),
      'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
      'DEPTH_ZERO_SELF_SIGNED_CERT',
    ]);
    expect(await handshake(own)).toMatch(/^UNABLE_TO|^SELF_SIGNED/);
  });

  test("trusts a certificate of the test's own, unless it is told not to", async () => {
    const outcome = async (tls) => {
      const kafka = await cluster({ security: { tls } });
      return handshakes(kafka, [at(kafka.brokers[0])]);
    };
    expect(await outcome(foreignCertificate())).toEqual(['trusted']);
    expect(await outcome({ trusted: false })).toEqual([expect.stringMatching(/^UNABLE_TO|^SELF_SIGNED/)]);
  });
});

test('a child goes on trusting what it was given', async () => {
  const kafka = await cluster({ security: { tls: true } });
  const certificate = foreignCertificate();
  const env = { NODE_EXTRA_CA_CERTS: fileWith(certificate.cert, 'ca.pem') };
  const servers = [at(kafka.brokers[0]), await otherServer(certificate)];
  expect(await HANDSHAKES.spawned(kafka, servers, env)).toEqual(['trusted', 'trusted']);
});

test.runIf(process.platform === 'linux')('a child finds each hosted name in the certificate', async () => {
  const kafka = await cluster(HOSTED_OPTIONS);
  const all = Object.values(SERVICES).map(({ address }) => at(address));
  expect(await HANDSHAKES.spawned(kafka, all)).toEqual(all.map(() => 'trusted'));
});

test('the versions of TLS are those that are enabled', async () => {
  const kafka = await cluster({ security: { tls: true }, config: { 'ssl.enabled.protocols': 'TLSv1.2,TLSv1.1' } });
  const own = at(kafka.brokers[0]);
  const outcomes = await HANDSHAKES.simulated(kafka, [own, { ...own, minVersion: 'TLSv1.3' }]);
  expect(outcomes).toEqual(['trusted', expect.stringMatching(/PROTOCOL_VERSION|ECONNRESET/)]);
});
