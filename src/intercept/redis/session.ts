import type { Login } from '../../sim/net/firewall.js';
import { ByteStream, join, type Parser } from '../calls/byte-stream.js';
import { digestOf } from '../calls/digest.js';
import type { Answer, Line, Request } from '../calls/protocol.js';
import { type Command, describeCommand, redisResult } from './commands.js';
import { encodeCommand, type Reply, ReplyError, readReply } from './resp.js';

const SUBSCRIPTION = /^([PS]?)(UN)?SUBSCRIBE$/i;
const MESSAGE = /^[ps]?message$/;
/** A connection that repeats these is logged in, and in the same database. */
const LOGS_IN = ['AUTH', 'HELLO', 'SELECT'];

export type Words = readonly (Buffer | string | number)[];

export interface RedisRequest extends Request {
  readonly command?: Command;
  /** For EXEC. */
  readonly queued?: readonly Command[];
  /** For the harness's own: how many commands it holds. */
  readonly replies?: number;
}

export interface RedisAnswer extends Answer {
  /** One for each reply. */
  readonly pieces: readonly Buffer[];
  readonly replies: readonly Reply[];
}

/** The server's side of one connection: its replies, and the state that they show. */
export class Session {
  readonly stream = new ByteStream(this.read());
  readonly login: Command[] = [];
  readonly watched = new Set<string>();
  database = '0';
  isInMulti = false;
  /** By kind: channels, patterns and those of shards. */
  private readonly subscriptions = new Map<string, Set<string>>();
  private awaited: { request: RedisRequest; count: number; pieces: Buffer[]; replies: Reply[] } | undefined;

  constructor(readonly line: Line) {}

  get isSubscribed(): boolean {
    return [...this.subscriptions.values()].some(({ size }) => size > 0);
  }

  /** Whether it has subscribed to keyspace notifications. */
  get hearsOfKeys(): boolean {
    return [...this.subscriptions.values()].some((names) => [...names].some((name) => /^(__key|\*)/.test(name)));
  }

  /** Whether it would run a command of the harness's now. */
  get isUsable(): boolean {
    return this.line.isFree && !this.isInMulti && !this.isSubscribed;
  }

  /** False if no answer will come. */
  await(request: RedisRequest): boolean {
    const { command, replies = command ? 1 : 0 } = request;
    const kind = this.isInMulti ? undefined : SUBSCRIPTION.exec(command?.name ?? '')?.[1];
    // Each channel is confirmed by itself.
    const count = kind === undefined ? replies : command?.args.length || this.subscriptions.get(kind)?.size || 1;
    this.awaited = count > 0 ? { request, count, pieces: [], replies: [] } : undefined;
    return count > 0;
  }

  /** Sends commands of the harness's own, together. */
  ask(...commands: Words[]): Promise<RedisAnswer | undefined> {
    const request: RedisRequest = { bytes: join(commands.map(encodeCommand)), replies: commands.length };
    return this.line.ask(request) as Promise<RedisAnswer | undefined>;
  }

  async logIn({ user, password }: Login): Promise<void> {
    const words = ['AUTH', user, password].map((word) => Buffer.from(word));
    this.login.push(describeCommand(words));
    await this.ask(words);
  }

  rest(): Buffer {
    return Buffer.concat([...(this.awaited?.pieces.splice(0) ?? []), this.stream.takeAll()]);
  }

  private *read(): Parser {
    for (;;) {
      const { reply, isPush } = yield* readReply();
      const { awaited } = this;
      const [head, channel] = Array.isArray(reply) && Buffer.isBuffer(reply[0]) && reply[0].length < 13 ? reply : [];
      const isAsked = SUBSCRIPTION.test(awaited?.request.command?.name ?? '');
      const confirms = isAsked ? SUBSCRIPTION.exec(String(head)) : null;
      if (confirms) this.noteSubscription(confirms, String(channel));
      const isUnasked = !confirms && (isPush || (MESSAGE.test(String(head)) && this.isSubscribed));
      if (!awaited || isUnasked) {
        this.line.unasked(this.stream.take());
        continue;
      }
      awaited.pieces.push(this.stream.take());
      awaited.replies.push(reply);
      if (awaited.replies.length >= awaited.count || (isAsked && !confirms)) this.finish(awaited, reply);
    }
  }

  private noteSubscription([, letter = '', ends]: RegExpExecArray, channel: string): void {
    const channels = this.subscriptions.get(letter.toUpperCase()) ?? new Set();
    this.subscriptions.set(letter.toUpperCase(), channels);
    channels[ends ? 'delete' : 'add'](channel);
  }

  private finish({ request, pieces, replies }: NonNullable<Session['awaited']>, last: Reply): void {
    const result = redisResult(last);
    const bytes = join(pieces);
    const taken = request.command?.writes && result.outcome === 'a value' ? digestOf(bytes) : undefined;
    if (request.command) this.follow(request.command, last instanceof ReplyError);
    this.awaited = undefined;
    const answer: RedisAnswer = { ...result, bytes, taken, pieces, replies };
    this.line.answered(answer);
  }

  private follow(command: Command, hasFailed: boolean): void {
    const { name, args } = command;
    if (['EXEC', 'DISCARD', 'RESET'].includes(name)) this.endTransaction();
    if (hasFailed || this.isInMulti) return;
    if (name === 'MULTI') this.isInMulti = true;
    if (name === 'UNWATCH') this.watched.clear();
    if (name === 'RESET') this.subscriptions.clear();
    if (name === 'WATCH') for (const key of args) this.watched.add(key.toString('latin1'));
    if (name === 'SELECT') this.database = String(args[0]);
    if (LOGS_IN.includes(name)) this.login.push(command);
  }

  endTransaction(): void {
    this.isInMulti = false;
    this.watched.clear();
  }
}
