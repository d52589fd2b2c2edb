import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { lastLines } from '../../base/last-lines.js';
import { outsideProcesses } from './current-process.js';
import { hostRealm } from './host-realm.js';

const KEPT_CHARACTERS = 16_384;

export type OutputFd = 1 | 2;

/** The end of what a process wrote to stdout and stderr. */
export class ProcessOutput {
  private kept = '';
  private isInLine = false;
  private readonly decoders: Partial<Record<OutputFd, StringDecoder>> = {};
  private readonly isEchoed = outsideProcesses(() => process.env.KAFKA_DOUBLE_OUTPUT === '1');

  constructor(private readonly owner: { readonly name: string; readonly isAlive: boolean }) {}

  get text(): string {
    return stripVTControlCharacters(lastLines(this.kept, KEPT_CHARACTERS));
  }

  write(fd: OutputFd, chunk: string | NodeJS.ArrayBufferView): void {
    if (!this.owner.isAlive) return;
    this.decoders[fd] ??= new StringDecoder();
    const text = typeof chunk === 'string' ? chunk : this.decoders[fd].write(chunk);
    this.kept += text;
    if (this.kept.length > 2 * KEPT_CHARACTERS) this.kept = lastLines(this.kept, KEPT_CHARACTERS);
    if (this.isEchoed && text !== '') this.echo(fd, text);
  }

  private echo(fd: OutputFd, text: string): void {
    const prefix = `[${this.owner.name}] `;
    const lines = (this.isInLine ? '' : prefix) + text.replace(/\n(?!$)/g, () => `\n${prefix}`);
    this.isInLine = !text.endsWith('\n');
    outsideProcesses(() => hostRealm.process[fd === 1 ? 'stdout' : 'stderr'].write(lines));
  }
}

/** As stdout is when it goes to a pipe. `output` is asked at each write, since a logger may outlive a start. */
export function outputStream(fd: OutputFd, output: () => ProcessOutput): Writable {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      output().write(fd, chunk);
      done();
    },
  });
  // As with Node's own, neither the end of a pipe nor that of a pipeline closes it.
  const end = (...args: unknown[]) => {
    const [chunk] = args;
    if (chunk !== undefined && chunk !== null && typeof chunk !== 'function') stream.write(chunk);
    const done = args.find((arg) => typeof arg === 'function');
    stream.write('', () => {
      done?.();
      stream.emit('finish');
      stream.emit('close');
    });
    return stream;
  };
  return Object.assign(stream, { fd, end, destroy: () => stream });
}
