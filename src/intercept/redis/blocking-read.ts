import type { Timer } from '../../base/clock.js';
import { afterRealTime } from '../../sim/time/real-time.js';
import { digestOf } from '../calls/digest.js';
import type { Answer, Visit } from '../calls/protocol.js';
import { type Command, redisResult } from './commands.js';
import type { Session, Words } from './session.js';

const TIMEOUT_LAST = ['BLPOP', 'BRPOP', 'BLMOVE', 'BRPOPLPUSH', 'BZPOPMIN', 'BZPOPMAX'];
const TIMEOUT_FIRST = ['BLMPOP', 'BZMPOP'];
/** How often, in real time, it looks for what the test or a child process has written. */
const LOOK_EVERY_MS = 20;
/** What EXEC puts before the one reply of its transaction. */
const LIST_OF_ONE = '*1\r\n'.length;

/** For a command that may block: how long, where 0 is for ever. */
export function blockingTimeoutMs({ name, args }: Command): number | undefined {
  if (TIMEOUT_LAST.includes(name)) return Number(String(args.at(-1))) * 1000;
  if (TIMEOUT_FIRST.includes(name)) return Number(String(args[0])) * 1000;
  if (name !== 'XREAD' && name !== 'XREADGROUP') return undefined;
  const words = args.map((word) => String(word).toUpperCase());
  const at = words.indexOf('BLOCK', name === 'XREAD' ? 0 : 3);
  return at >= 0 && at < words.indexOf('STREAMS', at) ? Number(words[at + 1]) : undefined;
}

/**
 * A blocking read whose timeout runs on the cluster's clock. Inside MULTI, Redis answers such a command at once, so it is
 * tried that way after each change, and the server never blocks.
 */
export class BlockingRead {
  readonly answering: Promise<Answer | undefined>;
  isOver = false;
  private resolve!: (answer: Answer | undefined) => void;
  private words: Words = [];
  private emptyAnswer: Answer | undefined;
  private timeout: Timer | undefined;
  private nextLook: Timer | undefined;

  constructor(
    private readonly session: Session,
    private readonly visit: Visit,
  ) {
    this.answering = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  async begin(command: Command, timeoutMs: number): Promise<void> {
    this.words = await this.withFixedIds(command);
    if (await this.attempt()) return;
    if (timeoutMs > 0) this.timeout = this.visit.after(Math.ceil(timeoutMs), () => this.timeOut());
    this.visit.park();
  }

  /** True if that has ended it. */
  async attempt(): Promise<boolean> {
    if (this.isOver || !this.session.line.isFree) return false;
    if (!this.visit.isWanted) return this.end(undefined);
    this.nextLook?.cancel();
    const answer = await this.session.ask(['MULTI'], this.words, ['EXEC']);
    const [, , results] = answer?.replies ?? [];
    const bytes = answer?.pieces[2]?.subarray(LIST_OF_ONE);
    // The server says what is wrong with it, or has gone.
    if (!Array.isArray(results) || !bytes) return this.end(await this.visit.pass());
    const [reply = null] = results;
    if (reply !== null) return this.end({ ...redisResult(reply), bytes, taken: digestOf(bytes) });
    this.emptyAnswer = { ...redisResult(reply), bytes };
    if (!this.isOver) this.nextLook = afterRealTime(LOOK_EVERY_MS, () => this.visit.server.settleSoon());
    return false;
  }

  end(answer: Answer | undefined): true {
    this.isOver = true;
    this.timeout?.cancel();
    this.nextLook?.cancel();
    this.resolve(answer);
    return true;
  }

  private async timeOut(): Promise<void> {
    if (!(await this.attempt())) this.end(this.emptyAnswer);
  }

  /** `$` means "after the last entry at the time of asking". */
  private async withFixedIds({ name, args, keys }: Command): Promise<Words> {
    const words: (Buffer | string)[] = [name, ...args];
    for (const [index, key] of name === 'XREAD' ? keys.entries() : []) {
      const at = words.length - keys.length + index;
      if (String(words[at]) !== '$') continue;
      const [entries] = (await this.session.ask(['XREVRANGE', key, '+', '-', 'COUNT', 1]))?.replies ?? [];
      const [entry] = Array.isArray(entries) ? entries : [];
      words[at] = Array.isArray(entry) ? String(entry[0]) : '0-0';
    }
    return words;
  }
}
