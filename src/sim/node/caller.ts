type AnyFunction = (...args: never[]) => unknown;

/** The file of the code that called `callee`. Node's own begin with `node:`. It takes microseconds. */
export function callerOf(callee: AnyFunction): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.stackTraceLimit = 2;
    Error.prepareStackTrace = (_error, callSites) => callSites;
    Error.captureStackTrace(holder, callee);
    // A built-in function such as Reflect.get has no file.
    return (Array.isArray(holder.stack) && holder.stack.map((site) => site.getFileName()).find(Boolean)) || '';
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}
