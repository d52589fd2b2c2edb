import type { ClientRequest, IncomingMessage } from 'node:http';
import { oncePerThread } from '../node/host-realm.js';
import { captureContext } from '../processes/process-scope.js';
import { type Caller, connectionReset, type PendingRequest, type ResponseHead } from './call-tap.js';

/** What nock has for each request that it takes. */
export interface NockRouter {
  readonly req: ClientRequest;
  readonly options: { readonly hostname?: string; readonly host?: string };
  readonly interceptors: readonly object[];
  readonly requestBodyBuffers: readonly Buffer[];
  playbackStarted: boolean;
  startPlayback(): void;
}

const replying = oncePerThread('nock-replies', () => new WeakMap<Caller, number>());

/** A reply function runs as the process's code, and yet stands for a server. */
export function isMockReplying(caller: Caller): boolean {
  return Boolean(replying.get(caller));
}

/** A request that nock has yet to match, and whose reply is kept back. Its delays run on the process's clock. */
export class NockCall implements PendingRequest {
  readonly isMocked = true;
  readonly isRealWork = false;
  readonly isWhole = true;
  private readonly context = captureContext();
  private readonly emit: ClientRequest['emit'];
  private response: IncomingMessage | undefined;

  constructor(
    private readonly router: NockRouter,
    private readonly play: () => void,
    private readonly caller: Caller,
  ) {
    this.emit = router.req.emit.bind(router.req);
    // As its socket would.
    caller.setKeepsAlive(this, true);
  }

  get method(): string {
    return this.router.req.method.toUpperCase();
  }

  get path(): string {
    return this.router.req.path;
  }

  get host(): string {
    return this.router.options.hostname ?? this.router.options.host ?? '';
  }

  get headers(): Record<string, string> {
    return Object.fromEntries(Object.entries(this.router.req.getHeaders()).map(([name, one]) => [name, String(one)]));
  }

  get body(): Buffer {
    return Buffer.concat(this.router.requestBodyBuffers);
  }

  get isOpen(): boolean {
    return this.caller.isAlive;
  }

  send(): Promise<ResponseHead | undefined> {
    const { req } = this.router;
    const count = (more: number) => replying.set(this.caller, (replying.get(this.caller) ?? 0) + more);
    count(1);
    return new Promise<ResponseHead | undefined>((resolve) => {
      req.emit = (event: string, ...args: unknown[]) => {
        if (event === 'error' || event === 'close' || event === 'real-request') resolve(undefined);
        if (event !== 'response') return this.emit(event, ...args);
        this.response = args[0] as IncomingMessage;
        resolve({ status: Number(this.response.statusCode) });
        return true;
      };
      this.context.runInAsyncScope(this.play);
    }).finally(() => count(-1));
  }

  deliver(): void {
    this.tell(() => this.response && this.emit('response', this.response));
  }

  answerWith(statusCode: number, headers: Readonly<Record<string, string>>, body: string): void {
    const http: typeof import('node:http') = require('node:http');
    this.tell(() => {
      const response = new http.IncomingMessage(this.router.req.socket as never);
      Object.assign(response, { statusCode, headers, rawHeaders: Object.entries(headers).flat(), complete: true });
      response.push(body);
      response.push(null);
      this.emit('response', response);
    });
  }

  cut(): void {
    this.tell(() => this.emit('error', connectionReset()));
  }

  private tell(task: () => void): void {
    this.caller.noteOutsideTraffic(true);
    this.caller.deliver(() => {
      this.caller.setKeepsAlive(this, false);
      this.context.runInAsyncScope(task);
    });
  }
}
