import type { NodeContext } from '../../node-context.js';
import { credentialOf, digest, hmac, type ScramCredential, type ScramMechanism, saltPassword } from '../scram/scram.js';
import { tokenHmac } from '../tokens/token-secret.js';
import {
  type Authenticator,
  type Identity,
  INVALID_CREDENTIALS,
  OTHER_AUTHORIZATION_ID,
  SASL_NAME,
} from './authenticator.js';

/** The broker that checks a login against its users and tokens. */
type ScramHost = Pick<NodeContext, 'clock' | 'config' | 'environment' | 'metadata'>;

const VALUE = String.raw`[^\0,\x80-\uffff]+`;
const NONCE = '[!-+\\--~]+';
const BASE64 = '[A-Za-z0-9/+]*={0,2}';
const EXTENSIONS = `(?:,[A-Za-z]+=${VALUE})*`;
const CLIENT_FIRST = new RegExp(
  `^n,(?:a=(${SASL_NAME}))?,(?:m=${VALUE},)?(n=(${SASL_NAME}),r=(${NONCE})(${EXTENSIONS}))$`,
);
const CLIENT_FINAL = new RegExp(`^(c=${BASE64},r=(${NONCE}))${EXTENSIONS},p=(${BASE64})$`);

interface Account {
  readonly credential: ScramCredential;
  readonly identity: Identity;
}

/** RFC 5802, for a user or, with the extension `tokenauth`, for a delegation token. */
export function scramAuthenticator(mechanism: ScramMechanism, broker: ScramHost): Authenticator {
  let next: Authenticator = (clientFirst) => {
    const [, authorizationId, bare, name, clientNonce, extensions = ''] = CLIENT_FIRST.exec(clientFirst) ?? [];
    if (name === undefined) return INVALID_CREDENTIALS;
    const user = name.replaceAll('=2C', ',').replaceAll('=3D', '=');
    const isToken = /,tokenauth=[Tt][Rr][Uu][Ee](,|$)/.test(extensions);
    const account = (isToken ? tokenAccount : userAccount)(mechanism, broker, user);
    if (!account) return INVALID_CREDENTIALS;
    if (authorizationId && authorizationId !== user) return OTHER_AUTHORIZATION_ID;
    const { salt, iterations } = account.credential;
    const nonce = clientNonce + broker.environment.random.bytes(13).toString('hex');
    const reply = `r=${nonce},s=${salt.toString('base64')},i=${iterations}`;
    next = proofCheck(mechanism, account, nonce, `${bare},${reply}`);
    return { reply };
  };
  return (message) => next(message);
}

function proofCheck(mechanism: ScramMechanism, account: Account, nonce: string, saidSoFar: string): Authenticator {
  const { storedKey, serverKey } = account.credential;
  return (clientFinal) => {
    const [, withoutProof, echoedNonce, proofText = ''] = CLIENT_FINAL.exec(clientFinal) ?? [];
    if (echoedNonce !== nonce) return INVALID_CREDENTIALS;
    const transcript = `${saidSoFar},${withoutProof}`;
    const signature = hmac(mechanism, storedKey, transcript);
    const clientKey = Buffer.from(Buffer.from(proofText, 'base64').map((byte, at) => byte ^ (signature[at] ?? 0)));
    if (!digest(mechanism, clientKey).equals(storedKey)) return INVALID_CREDENTIALS;
    return { reply: `v=${hmac(mechanism, serverKey, transcript).toString('base64')}`, identity: account.identity };
  };
}

function userAccount(mechanism: ScramMechanism, { metadata }: ScramHost, user: string): Account | undefined {
  const credential = metadata.credentials.scram(user)?.get(mechanism);
  return credential && { credential, identity: { principal: `User:${user}` } };
}

function tokenAccount(mechanism: ScramMechanism, broker: ScramHost, id: string): Account | undefined {
  const { metadata, config, clock } = broker;
  const token = metadata.credentials.token(id);
  if (!token) return undefined;
  const credential = credentialOf(mechanism, saltPassword(mechanism, id, tokenHmac(config, id).toString('base64')));
  const principal = token.owner.replace(/^[^:]*/, 'User');
  return { credential, identity: { principal, validForMs: token.expiresAt - clock.now(), isDelegated: true } };
}
