import type * as AsyncHooks from 'node:async_hooks';
import type * as Diagnostics from 'node:diagnostics_channel';
import type * as PerfHooks from 'node:perf_hooks';
import type * as WorkerThreads from 'node:worker_threads';
import { currentProcess } from '../node/current-process.js';
import { inheritableProxy } from '../node/inheritable-proxy.js';
import { SplitProperty } from '../node/split-property.js';
import type { LoadHost } from './entry.js';
import { memo } from './memo.js';

type Listener = (...args: never[]) => unknown;

/** Tracing and retry libraries wrap the functions of these. Each start would otherwise wrap what the last one left. */
const INSTRUMENTED = /^node:(https?|http2|net|tls|dns|fs|fs\/promises|child_process)$/;

/** Reads what `target` holds now, unless that key has been written here. */
function overlay<T extends object>(target: T, own: Partial<T> = {}): T {
  const holderOf = (key: string | symbol): object => (Object.hasOwn(own, key) ? own : target);
  return inheritableProxy(own, {
    get: (_, key) => Reflect.get(holderOf(key), key),
    set: (_, key, value) => {
      // A setter, such as that of http.globalAgent, is what Node itself goes by.
      const hasSetter = Object.getOwnPropertyDescriptor(target, key)?.set !== undefined;
      return Reflect.set(hasSetter ? target : own, key, value);
    },
    has: (_, key) => key in own || key in target,
    ownKeys: () => [...new Set([...Reflect.ownKeys(target), ...Reflect.ownKeys(own)])],
    defineProperty: (_, key, descriptor) =>
      Reflect.defineProperty(own, key, { configurable: true, enumerable: true, ...descriptor }),
    getOwnPropertyDescriptor: (_, key) => {
      const descriptor = Object.getOwnPropertyDescriptor(holderOf(key), key);
      return descriptor && holderOf(key) === target ? { ...descriptor, configurable: true } : descriptor;
    },
  }) as T;
}

/** Node's modules as one start sees them. What it patches in them or subscribes to through them ends with it. */
export class Builtins {
  private readonly views = new Map<string, unknown>();
  private readonly disposals: (() => void)[] = [];
  private readonly guards = new WeakMap<object, object>();

  constructor(private readonly process: LoadHost) {
    // The other way to these modules, which the same libraries wrap.
    const split = SplitProperty.for(globalThis.process, 'getBuiltinModule', { inside: (_, outside) => outside() });
    split.acquire();
    this.disposals.push(() => split.release());
  }

  /** `id` starts with `node:`. */
  view(id: string, exports: unknown): unknown {
    return memo(this.views, id, () => {
      if (id === 'node:async_hooks') return this.asyncHooks(exports as typeof AsyncHooks);
      if (id === 'node:perf_hooks') return this.perfHooks(exports as typeof PerfHooks);
      if (id === 'node:worker_threads') return this.workerThreads(exports as typeof WorkerThreads);
      if (id === 'node:diagnostics_channel') return this.diagnostics(exports as typeof Diagnostics);
      return INSTRUMENTED.test(id) ? overlay(exports as object) : exports;
    });
  }

  dispose(): void {
    for (const dispose of this.disposals.splice(0)) dispose();
  }

  private disabledAtEnd<T extends { disable(): unknown }>(resource: T): T {
    this.disposals.push(() => resource.disable());
    return resource;
  }

  /** Before Node 24, every storage and hook that has been used slows every later promise. */
  private asyncHooks(real: typeof AsyncHooks): typeof AsyncHooks {
    const track = (storage: AsyncHooks.AsyncLocalStorage<unknown>) => this.disabledAtEnd(storage);
    return overlay(real, {
      AsyncLocalStorage: class AsyncLocalStorage<T> extends real.AsyncLocalStorage<T> {
        constructor(...args: []) {
          super(...args);
          track(this);
        }
      },
      createHook: (callbacks) => this.disabledAtEnd(real.createHook(callbacks)),
    });
  }

  private perfHooks(real: typeof PerfHooks): typeof PerfHooks {
    const { disposals } = this;
    return overlay(real, {
      PerformanceObserver: class PerformanceObserver extends real.PerformanceObserver {
        constructor(callback: PerfHooks.PerformanceObserverCallback) {
          super(callback);
          disposals.push(() => this.disconnect());
        }
      },
      monitorEventLoopDelay: (options) => this.disabledAtEnd(real.monitorEventLoopDelay(options)),
    });
  }

  /** Node never frees a port that is open and has a listener. */
  private workerThreads(real: typeof WorkerThreads): typeof WorkerThreads {
    const construct = (target: typeof real.MessageChannel) => {
      const channel = new target();
      this.disposals.push(
        () => channel.port1.close(),
        () => channel.port2.close(),
      );
      return channel;
    };
    return overlay(real, { MessageChannel: new Proxy(real.MessageChannel, { construct }) });
  }

  /** A channel is one for the whole thread, and a subscriber must hear only of its own process. */
  private diagnostics(real: typeof Diagnostics): typeof Diagnostics {
    const channels = new WeakMap<object, object>();
    const view = <T extends Diagnostics.Channel | Diagnostics.TracingChannel>(channel: T) =>
      memo(channels, channel, () => {
        const subscribe = (listener: object) => {
          const guard = this.guard(listener) as never;
          channel.subscribe(guard);
          this.disposals.push(() => channel.unsubscribe(guard));
        };
        const unsubscribe = (listener: object) => channel.unsubscribe(this.guard(listener) as never);
        const bindStore = (...args: Parameters<Diagnostics.Channel['bindStore']>) => {
          (channel as Diagnostics.Channel).bindStore(...args);
          this.disposals.push(() => (channel as Diagnostics.Channel).unbindStore(args[0]));
        };
        return new Proxy(Object.create(Object.getPrototypeOf(channel)) as T, {
          get: (_, key) => {
            if (key === 'bindStore') return bindStore;
            if (key === 'subscribe') return subscribe;
            if (key === 'unsubscribe') return unsubscribe;
            const value: unknown = Reflect.get(channel, key);
            if (value instanceof real.Channel) return view(value);
            return typeof value === 'function' ? value.bind(channel) : value;
          },
        });
      }) as T;
    return overlay(real, {
      channel: (name) => view(real.channel(name)),
      tracingChannel: ((name) => view(real.tracingChannel(name) as never)) as typeof real.tracingChannel,
      subscribe: (name, listener) => view(real.channel(name)).subscribe(listener),
      unsubscribe: (name, listener) => Boolean(view(real.channel(name)).unsubscribe(listener)),
    });
  }

  /** Takes a listener, or a tracing channel's object of them. */
  private guard(listener: object): object {
    return memo(this.guards, listener, () => {
      if (typeof listener !== 'function') {
        const entries = Object.entries(listener).filter(([, each]) => each);
        return Object.fromEntries(entries.map(([event, each]) => [event, this.guard(each)]));
      }
      const isOwn = () => (currentProcess() as unknown) === this.process && this.process.isAlive;
      return (...args: never[]) => isOwn() && (listener as Listener)(...args);
    });
  }
}
