import { connect, type Socket } from 'node:net';
import { LOOPBACK } from '../../base/address.js';
import { ByteStream, type Parser } from '../../intercept/calls/byte-stream.js';
import { encodeCommand, type Reply, readReply } from '../../intercept/redis/resp.js';
import type { Access } from '../recipe.js';

/** A connection that keeps this process alive only while it is asked something. */
export class Client {
  private readonly waiting: ((reply: Reply | Error) => void)[] = [];
  private readonly socket: Socket;

  private constructor(port: number) {
    const replies: ByteStream = new ByteStream(this.read(() => replies.take()));
    let failure = new Error('The connection to Redis has closed');
    this.socket = connect({ host: LOOPBACK, port, noDelay: true })
      .on('data', (bytes) => replies.push(bytes))
      .on('error', (error) => {
        failure = error;
      })
      .on('close', () => {
        for (const settle of this.waiting.splice(0)) settle(failure);
      });
  }

  static async connect({ port, password }: Access): Promise<Client> {
    const client = new Client(port);
    await client.call('AUTH', password).catch((error) => {
      client.close();
      throw error;
    });
    return client;
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  call(...words: (Buffer | string | number)[]): Promise<Reply> {
    return this.send(encodeCommand(words));
  }

  /** `line` is a command as a person types it. */
  callInline(line: string): Promise<Reply> {
    return this.send(`${line}\r\n`);
  }

  close(): void {
    this.socket.destroy();
  }

  private send(request: Buffer | string): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (!this.isOpen) return reject(new Error('The connection to Redis has closed'));
      this.waiting.push((reply) => (reply instanceof Error ? reject(reply) : resolve(reply)));
      this.socket.ref().write(request);
    });
  }

  private *read(forget: () => void): Parser {
    for (;;) {
      const { reply } = yield* readReply();
      forget();
      this.waiting.shift()?.(reply);
      if (this.waiting.length === 0) this.socket.unref();
    }
  }
}
