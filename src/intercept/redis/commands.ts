import { listOf } from '../../history/words.js';
import type { Call, Result, SeenRedisCall } from '../calls/call.js';
import { contentOf } from '../calls/digest.js';
import { withoutIds, withoutSecrets } from '../calls/secrets.js';
import { type Reply, ReplyError } from './resp.js';

/** They set a connection up or keep it going. */
const SETS_UP =
  'AUTH HELLO SELECT CLIENT INFO PING ECHO QUIT COMMAND CONFIG CLUSTER READONLY READWRITE RESET SCRIPT'.split(' ');
const SPACE = Buffer.from(' ');
const SCRIPTS = ['EVAL', 'EVALSHA', 'FCALL'];
/** Their first word is a channel. */
const ON_CHANNEL = /^[PS]?(PUBLISH|(UN)?SUBSCRIBE)$/;
const WRITES_AND_READS = /^GET|NX$|POP/;
const ACCUMULATES = /^(EVAL|FCALL|APPEND|[XZ]ADD|PFADD)|INCR|DECR|PUSH/;
const WAITS = /^([PS]?SUBSCRIBE|MONITOR|P?SYNC|WAIT(AOF)?|CLIENT)$/i;

export interface Command {
  /** In upper case. */
  readonly name: string;
  readonly args: readonly Buffer[];
  readonly keys: readonly Buffer[];
  readonly writes: boolean;
  /** Whether the server refuses it as a replica. */
  readonly needsPrimary: boolean;
}

/** It is large, and most tests have no Redis. */
function commandTable(): typeof import('@ioredis/commands') {
  return require('@ioredis/commands');
}

function hasFlag(command: string, flag: string): boolean {
  const [table, key] = [commandTable(), command.toLowerCase()];
  return table.exists(key) && table.hasFlag(key, flag);
}

/** Whether its answer tells what its keys hold, or whether they exist. */
export function readsKeys({ command, args }: SeenRedisCall): boolean {
  const isConditionalSet = command === 'SET' && args.slice(2).some((option) => /^(NX|XX|GET)$/i.test(option));
  return isConditionalSet || WRITES_AND_READS.test(command) || hasFlag(command, 'readonly');
}

/** Whether it may add to what its keys hold, which nothing can then fill in again. A script may do anything. */
export function accumulates({ command }: SeenRedisCall): boolean {
  return ACCUMULATES.test(command);
}

export function isAnsweredAtOnce(command: string): boolean {
  return !WAITS.test(command) && !hasFlag(command, 'blocking');
}

export function describeCommand([first, ...args]: readonly Buffer[]): Command {
  const table = commandTable();
  const name = String(first).toUpperCase();
  const key = name.toLowerCase();
  // A module's commands have a dot, and their key first. What any other is given may be a secret.
  if (!table.exists(key))
    return { name, args, keys: name.includes('.') ? args.slice(0, 1) : [], writes: true, needsPrimary: false };
  const needsPrimary = table.hasFlag(key, 'write') || SCRIPTS.includes(name);
  const keys = table.getKeyIndexes(key, args.map(String)).flatMap((index) => args[index] ?? []);
  return { name, args, keys, writes: needsPrimary || name.endsWith('PUBLISH'), needsPrimary };
}

/** For one command, or for those that an EXEC applies. */
export function redisCall(command: Command, queued: readonly Command[] = []): Call | undefined {
  if (SETS_UP.includes(command.name) || command.name === 'MULTI') return undefined;
  const commands = queued.length > 0 ? queued : [command];
  const labels = listOf([...new Set(commands.map(labelOf))], 3);
  return {
    protocol: 'redis',
    // Whether a script is sent whole depends on what the server has seen before.
    verb: command.name.replace(/^EVALSHA/, 'EVAL').replace(/\W/g, '_'),
    label: queued.length > 0 ? `MULTI ${labels}` : labels,
    shape: withoutIds(labels.replaceAll(' ', '/')),
    content: contentOf(Buffer.concat(commands.flatMap(({ args }) => args.flatMap((arg) => [arg, SPACE])))),
    writes: commands.some(({ writes }) => writes),
    seen: () =>
      [...queued, command].map(({ name, keys, args }) => ({
        command: name,
        keys: keys.map(String),
        args: args.map(String),
      })),
    transientErrors: (phase) => (phase === 'before' && commands.some((one) => one.needsPrimary) ? ['READONLY'] : []),
  };
}

function labelOf({ name, keys, args }: Command): string {
  const subject = ON_CHANNEL.test(name) ? args[0] : keys[0];
  const verb = withoutSecrets(name.replace(/^EVALSHA/, 'EVAL'));
  return subject === undefined ? verb : `${verb} ${withoutSecrets(subject.toString())}`;
}

export function redisResult(reply: Reply): Result {
  if (reply instanceof ReplyError) {
    const outcome = /^[A-Z]+/.exec(reply.message)?.[0] ?? 'an error';
    return { outcome, isError: true, isRetried: outcome === 'NOSCRIPT' };
  }
  if (reply === null || (Array.isArray(reply) && reply.length === 0)) return { outcome: 'nothing', isError: false };
  if (reply === 0 || reply === 1) return { outcome: String(reply), isError: false };
  const isOk = Buffer.isBuffer(reply) && reply.length === 2 && reply.toString() === 'OK';
  return { outcome: isOk ? 'OK' : typeof reply === 'number' ? 'a number' : 'a value', isError: false };
}
