type AnyFunction = (...args: never[]) => unknown;

/** The code that called `callee`, nearest first. It takes microseconds. */
export function callSitesOf(callee: AnyFunction, frames: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.stackTraceLimit = frames;
    Error.prepareStackTrace = (_error, callSites) => callSites;
    Error.captureStackTrace(holder, callee);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Node's own files begin with `node:`. A built-in function such as Reflect.get has none. */
export function filesOf(sites: readonly NodeJS.CallSite[]): string[] {
  return sites.flatMap((site) => site.getFileName() || []);
}

/** The file of the code that called `callee`. */
export function callerOf(callee: AnyFunction): string {
  return filesOf(callSitesOf(callee, 2))[0] ?? '';
}
