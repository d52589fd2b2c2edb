import { isAnsweredAtOnce } from '../../intercept/redis/commands.js';
import { Client } from '../../servers/redis/client.js';
import { readTextOf } from '../read-file.js';
import { UsageError } from '../usage-error.js';

/** Redis takes no longer command that is sent as a line. */
const LONGEST_LINE_BYTES = 65_000;
const QUOTED = /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/g;

/** One line of a `--redis-data` file. */
export interface RedisLine {
  /** Its file and number. */
  readonly place: string;
  readonly text: string;
}

export function readRedisData(path: string): RedisLine[] {
  return readTextOf('redis-data', path)
    .split(/\r\n?|\n/)
    .map((text, index) => ({ place: `${path}, line ${index + 1}`, text: text.trim() }))
    .filter(({ text }) => text !== '' && !text.startsWith('#'))
    .map(checked);
}

function checked(line: RedisLine): RedisLine {
  const name = /^[a-z][\w.]*(?=\s|$)/i.exec(line.text)?.[0];
  const refusal = (problem: string) => new UsageError(`${line.place}: ${problem}.`);
  if (name === undefined) throw refusal('expected a command as redis-cli takes it, such as SET stock:a 10');
  if (!isAnsweredAtOnce(name)) throw refusal(`${name} may wait for another client, so it cannot set data up`);
  if (/^(MULTI|EXEC)$/i.test(name)) throw refusal(`leave ${name} out, since no app runs until all lines are applied`);
  if (/\s#(\s|$)/.test(line.text.replace(QUOTED, '')))
    throw refusal('Redis would take # for a value. Put a comment on a line of its own, or quote the #');
  if (Buffer.byteLength(line.text) > LONGEST_LINE_BYTES)
    throw refusal(`a command may have up to ${LONGEST_LINE_BYTES} bytes`);
  return line;
}

/** Redis splits each line itself, by the rules for quotes that redis-cli has. */
export async function applyRedisData(lines: readonly RedisLine[], url: string): Promise<void> {
  const { port, password } = new URL(url);
  const client = await Client.connect({ port: Number(port), password });
  try {
    for (const { place, text } of lines) {
      await client.callInline(text).catch(({ message }) => {
        throw new UsageError(`${place}: ${message}`);
      });
    }
  } finally {
    client.close();
  }
}
