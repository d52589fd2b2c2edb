import { Buffer } from 'node:buffer';
import fs from 'node:fs';
import { realNextTick } from '../time/real-time.js';
import { hostRealm, oncePer } from './host-realm.js';
import type { PatchSet } from './patch-set.js';
import { type ProcessContext, processContext } from './process-context.js';
import { SplitProperty } from './split-property.js';
import { type Behaviour, wrapMethods } from './wrappers.js';

const CONSOLE_METHODS = ['log', 'info', 'warn', 'error', 'debug'] as const;

/** The bytes that these arguments of `fs.write`, `fs.writev` or `fs.writeFile` stand for. */
function bytesOf([data, second, third]: unknown[]): Buffer {
  if (Array.isArray(data)) return Buffer.concat(data.map((part) => bytesOf([part])));
  if (!ArrayBuffer.isView(data)) {
    return Buffer.from(
      data as string,
      [second, third].find((arg): arg is BufferEncoding => Buffer.isEncoding(`${arg}`)),
    );
  }
  const range = (typeof second === 'object' && second) || { offset: second, length: third };
  const { offset, length } = range as { offset?: unknown; length?: unknown };
  const start = typeof offset === 'number' ? offset : 0;
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return bytes.subarray(start, typeof length === 'number' ? start + length : undefined);
}

/** Has `act` take the calls that are about stdout or stderr, and answers as the function would. */
function onOutput(act: (process: ProcessContext, fd: 1 | 2, args: unknown[]) => number | undefined): Behaviour {
  return (process, args, original, self) => {
    const [fd, ...rest] = args;
    if (fd !== 1 && fd !== 2) return original.apply(self, args);
    const result = act(process, fd, rest);
    const callback = args.at(-1);
    return typeof callback === 'function' ? realNextTick(callback, null, result, rest[0]) : result;
  };
}

const writeToFd = onOutput(({ state }, fd, args) => {
  const bytes = bytesOf(args);
  state.written.write(fd, bytes);
  return bytes.length;
});
const leaveFdAlone = onOutput(() => undefined);

/** An accessor on a private field, which is below whatever spy the test puts on a method. */
function redirect(owner: object, key: string, inside: (process: ProcessContext) => unknown): void {
  if (!(key in owner)) return;
  const original = Object.getOwnPropertyDescriptor(owner, key);
  let outside = original?.get ? undefined : Reflect.get(owner, key);
  Object.defineProperty(owner, key, {
    configurable: true,
    get() {
      const process = processContext();
      return process ? inside(process) : (outside ?? original?.get?.call(owner));
    },
    set(value) {
      outside = value;
    },
  });
}

/** Node's and Vitest's consoles write to two streams, and Jest's through two methods. */
function redirectConsole(target: Console): boolean {
  oncePer(target, 'redirected', () => {
    redirect(target, '_stdout', ({ state }) => state.stdout);
    redirect(target, '_stderr', ({ state }) => state.stderr);
    for (const key of ['_log', '_logError']) {
      redirect(
        target,
        key,
        ({ state }) =>
          (_type: string, message: string) =>
            state.written.write(1, `${message}\n`),
      );
    }
  });
  return false;
}

/** What a process prints is kept for it, however it reaches stdout and stderr. */
export function patchOutput(): PatchSet {
  const writes = ['write', 'writev', 'writeFile', 'appendFile'].flatMap((key) => [key, `${key}Sync`]);
  const others = ['close', 'fsync'].flatMap((key) => [key, `${key}Sync`]);
  const streams = (['stdout', 'stderr'] as const).flatMap((key) =>
    wrapMethods(hostRealm.process[key], {
      write: ({ state }, args) => Reflect.apply(state[key].write, state[key], args),
    }),
  );
  return {
    standIns: [
      ...streams,
      ...wrapMethods(fs, Object.fromEntries(writes.map((key) => [key, writeToFd]))),
      ...wrapMethods(fs, Object.fromEntries(others.map((key) => [key, leaveFdAlone]))),
      { install: () => redirectConsole(console) || redirectConsole(hostRealm.console) },
    ],
    // A test's spy reaches the app, but an app's own logger does not reach the test.
    watched: CONSOLE_METHODS.map((key) =>
      SplitProperty.for(console, key, { inside: (_, outside) => outside(), isShared: true }),
    ),
  };
}
