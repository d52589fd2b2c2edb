import { SASL_MECHANISMS } from '../../../src/kafka/cluster/security/listeners.js';
import { ABSURD, mutate } from './absurd.js';
import { Rig } from './rig.js';

const LISTENER = { name: 'SASL', protocol: 'SASL_PLAINTEXT', mechanisms: SASL_MECHANISMS, clientAuth: 'none' };
const LOGINS_PER_CASE = 100;
const PLAIN = '\0alice\0secret';
const CLAIMS = [...ABSURD.string, ...ABSURD.int64, null, [], {}, [null]];

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

function firstMessage(random, mechanism) {
  const either = (value, others = ABSURD.string) => (random.int(5) === 0 ? random.pick(others) : value);
  if (mechanism === 'PLAIN') return `${either('')}\0${either('alice')}\0${either('secret')}`;
  if (mechanism !== 'OAUTHBEARER') return `n,,n=${either('alice')},r=${either('nonce')},tokenauth=${either('false')}`;
  const claims = {
    sub: either('alice', CLAIMS),
    exp: either(4e9, CLAIMS),
    iat: either(1, CLAIMS),
    scope: either('a', CLAIMS),
  };
  const token = `${encoded(either({ alg: 'none' }, CLAIMS))}.${encoded(either(claims, CLAIMS))}.`;
  return `n,,\x01auth=Bearer ${token}\x01key=${either('value')}\x01\x01`;
}

export function signedIn(rig) {
  const client = rig.connect(LISTENER);
  client.call('SaslHandshake', { mechanism: 'PLAIN' });
  client.call('SaslAuthenticate', { authBytes: Buffer.from(PLAIN) });
  return client;
}

/** What anyone can send before signing in. */
export function fuzzLogins(random, { begin, reach }) {
  const rig = new Rig(random.fork('cluster'), [1], {});
  const password = { salt: random.bytes(8), saltedPassword: random.bytes(32), iterations: 4096 };
  for (const mechanism of [1, 2]) {
    rig.connect().call('AlterUserScramCredentials', { upsertions: [{ name: 'alice', mechanism, ...password }] });
  }
  for (let count = 0; count < LOGINS_PER_CASE; count++) {
    const { call } = rig.connect(LISTENER);
    const mechanism = random.pick(SASL_MECHANISMS);
    const say = (text) => {
      const authBytes = random.int(2) === 0 ? mutate(random, Buffer.from(text)) : Buffer.from(text);
      begin(`${mechanism} login`, authBytes);
      return call('SaslAuthenticate', { authBytes });
    };
    call('SaslHandshake', { mechanism });
    const answer = say(firstMessage(random, mechanism));
    reach(`${mechanism} message ${answer?.errorCode === 0 ? 'taken' : 'refused'}`);
    const nonce = /^r=([^,]+)/.exec(answer?.authBytes)?.[1];
    if (nonce) say(`c=biws,r=${nonce},p=${random.bytes(random.pick([0, 32, 64])).toString('base64')}`);
    rig.advance(200);
  }
}
