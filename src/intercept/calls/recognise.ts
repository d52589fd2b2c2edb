import { HttpProtocol } from '../http/protocol.js';
import { MongoProtocol } from '../mongodb/protocol.js';
import { MysqlProtocol } from '../mysql/protocol.js';
import { PostgresProtocol } from '../postgres/protocol.js';
import { RedisProtocol } from '../redis/protocol.js';
import type { Line, Protocol } from './protocol.js';

interface Recogniser {
  new (line: Line, written: Buffer): Protocol;
  recognises(written: Buffer): boolean;
}

const CLIENT_FIRST: readonly Recogniser[] = [HttpProtocol, PostgresProtocol, RedisProtocol, MongoProtocol];

/** By a client's first write, and by what its server had sent before that. Nothing for a protocol that is not known. */
export function recognise(written: Buffer, greeting: Buffer, line: Line): Protocol | undefined {
  if (MysqlProtocol.isGreeting(greeting)) return new MysqlProtocol(line, greeting);
  const Known = greeting.length === 0 ? CLIENT_FIRST.find((protocol) => protocol.recognises(written)) : undefined;
  return Known && new Known(line, written);
}
