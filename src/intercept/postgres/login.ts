import { createHash } from 'node:crypto';
import type { Login } from '../../sim/net/firewall.js';
import type { Answer, Visit } from '../calls/protocol.js';
import { decode, encode, message } from './messages.js';
import type { Session } from './session.js';

/** The length and the version come before a start-up message's parameters. */
const HEAD_BYTES = 8;
const ASKS_FOR_MD5 = 5;

/** Passes a start-up message on as that of `login`, and gives the password in the client's place. */
export async function logIn(startUp: Buffer, login: Login, session: Session, visit: Visit) {
  const pairs = startUp.toString('latin1', HEAD_BYTES).matchAll(/([^\0]+)\0([^\0]*)\0/g);
  const parameters = new Map([...pairs].map(([, name = '', value = '']) => [name, value]));
  // A role that the schema has made keeps its own rights, and so its own password.
  const isOwnRole = login.otherUsers.includes(String(parameters.get('user')));
  if (!isOwnRole) parameters.set('user', login.user);
  parameters.set('database', login.database);
  const body = Buffer.from(`${[...parameters].flat().join('\0')}\0\0`, 'latin1');
  const bytes = Buffer.concat([startUp.subarray(0, HEAD_BYTES), body]);
  bytes.writeInt32BE(bytes.length);

  const answer = await visit.pass(bytes);
  const salt = isOwnRole ? undefined : saltIn(answer);
  if (!salt) return answer;
  const proof = `md5${md5(Buffer.concat([Buffer.from(md5(login.password + login.user)), salt]))}`;
  const request = { bytes: encode([message('p', proof)]), until: 'login' };
  return session.line.ask(request);
}

function saltIn(answer: Answer | undefined): Buffer | undefined {
  const [first] = answer ? decode(answer.bytes) : [];
  return first?.type === 'R' && first.body.readInt32BE() === ASKS_FOR_MD5 ? first.body.subarray(4) : undefined;
}

function md5(bytes: string | Buffer): string {
  return createHash('md5').update(bytes).digest('hex');
}
