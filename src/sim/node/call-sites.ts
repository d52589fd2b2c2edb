import { createHook, executionAsyncResource } from 'node:async_hooks';
import { callSitesOf, filesOf } from './caller.js';
import { currentProcess } from './current-process.js';
import { oncePerThread } from './host-realm.js';

/** Enough to get from a library's innermost promise back to the app. */
const FRAMES = 30;
/** This package's code, built or not. */
export const OWN_DIRECTORY = /^.*[\\/](?:src|dist)[\\/]/.exec(__filename)?.[0] ?? __dirname;
export const LIBRARY = /^node:|[\\/]node_modules[\\/]/;

export interface Frame {
  readonly file: string;
  /** From 1, in the code that ran. */
  readonly line: number;
  readonly column: number;
  readonly callSite: NodeJS.CallSite;
}

/** Where an app's own code stood, innermost first. */
export type Site = readonly Frame[] & {
  /** Set where it may be that of an earlier call, which was sent along with this one. */
  readonly isShared?: boolean;
};

const state = oncePerThread('call-sites', () => {
  const inherited = new WeakMap<object, Site>();
  const init = (_id: number, _type: string, _trigger: number, resource: object) => {
    const site = callSite();
    if (site) inherited.set(resource, site);
  };
  return { inherited, hook: createHook({ init }), users: 0, ofBytes: undefined as Site | undefined };
});

/**
 * A client sends long after the app has called it, so each promise and callback inherits where the app last stood.
 * That takes a stack trace for each, and is therefore off until it is asked for. Returns what ends it.
 */
export function traceCallSites(): () => void {
  if (state.users++ === 0) state.hook.enable();
  return () => void (--state.users === 0 && state.hook.disable());
}

/** The place in the app that has led to the running code. */
export function callSite(): Site | undefined {
  if (state.users === 0 || !currentProcess()) return undefined;
  const frames = callSitesOf(callSite, FRAMES).flatMap((site) => {
    const file = site.getFileName();
    if (!file || LIBRARY.test(file) || file.startsWith(OWN_DIRECTORY)) return [];
    return { file, line: site.getLineNumber() ?? 0, column: site.getColumnNumber() ?? 0, callSite: site };
  });
  // Frames that only await are further out than the call that was inherited.
  const isInApp = frames[0] !== undefined && !frames[0].callSite.isAsync();
  return isInApp ? frames : state.inherited.get(executionAsyncResource());
}

/** The sites of one connection's calls. A client that queues calls sends all of them from where the first was made. */
export class ConnectionSites {
  private site: Site | undefined;
  /** The async resources from which the last write, and the last call, inherited their site. */
  private ofWrite: object | undefined;
  private ofCall: object | undefined;

  written(): void {
    this.site = callSite();
    const resource = this.site && executionAsyncResource();
    this.ofWrite = resource && state.inherited.get(resource) === this.site ? resource : undefined;
  }

  /** For a call that the last write has completed. */
  next(): Site | undefined {
    const isShared = this.ofWrite !== undefined && this.ofWrite === this.ofCall;
    this.ofCall = this.ofWrite;
    return this.site && isShared ? Object.assign([...this.site], { isShared }) : this.site;
  }
}

/** Whether a line of a stack trace is neither Node's, nor a package's, nor this one's. */
export function isAppFrame(line: string): boolean {
  return !/node_modules|[ (]node:/.test(line) && !line.includes(OWN_DIRECTORY);
}

/** The file of the nearest code that is neither Node's nor this package's, nor any that is to be skipped. */
export function nearestCaller(skipped = /^node:/): string {
  return (
    filesOf(callSitesOf(nearestCaller, FRAMES)).find(
      (file) => !skipped.test(file) && !file.startsWith(OWN_DIRECTORY),
    ) ?? ''
  );
}

/** For a task that hands the cluster what a process has just written. While it runs, `siteOfBytes` says from where. */
export function withCallSite(task: () => void): () => void {
  const site = callSite();
  if (!site) return task;
  return () => {
    state.ofBytes = site;
    try {
      task();
    } finally {
      state.ofBytes = undefined;
    }
  };
}

export function siteOfBytes(): Site | undefined {
  return state.ofBytes;
}
