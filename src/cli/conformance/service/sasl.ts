import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import type { Login } from './access.js';

/** Kafka allows 16,384. */
const MOST_ITERATIONS = 1_000_000;

/** Yields what the client says, and is given the broker's answers. */
type Conversation = Generator<string, void, string>;

export function* converse(login: Login): Conversation {
  const { mechanism, user, password } = login;
  if (mechanism === 'PLAIN') yield `\0${user}\0${password}`;
  else if (mechanism !== 'OAUTHBEARER') yield* scram(login);
  // A refusal comes as a challenge, and the error follows its acknowledgement.
  else if (yield `n,,\x01auth=Bearer ${password}\x01\x01`) yield '\x01';
}

/** RFC 5802. */
function* scram({ mechanism, user, password }: Login): Conversation {
  const [hash, bytes] = mechanism === 'SCRAM-SHA-256' ? ['sha256', 32] : ['sha512', 64];
  const hmac = (key: Buffer, text: string) => createHmac(hash, key).update(text).digest();
  const ownNonce = randomBytes(18).toString('hex');
  const first = `n=${user.replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${ownNonce}`;
  const challenge = yield `n,,${first}`;
  const [, nonce = '', salt = '', iterations] = /^r=([^,]+),s=([^,]+),i=(\d+)/.exec(challenge) ?? [];
  if (!nonce.startsWith(ownNonce) || Number(iterations) > MOST_ITERATIONS)
    throw new Error('its challenge is not SCRAM');

  const salted = pbkdf2Sync(password, Buffer.from(salt, 'base64'), Number(iterations), bytes, hash);
  const clientKey = hmac(salted, 'Client Key');
  const final = `c=biws,r=${nonce}`;
  const transcript = `${first},${challenge},${final}`;
  const signature = hmac(createHash(hash).update(clientKey).digest(), transcript);
  const proof = Buffer.from(clientKey.map((byte, at) => byte ^ signature.readUInt8(at)));
  const [verdict] = (yield `${final},p=${proof.toString('base64')}`).split(',');
  if (verdict !== `v=${hmac(hmac(salted, 'Server Key'), transcript).toString('base64')}`) {
    throw new Error('it does not know the password');
  }
}
