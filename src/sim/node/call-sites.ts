const FRAMES = 12;

/** The files of the code that called `entry`, nearest first. Taking them is cheap, and reading them is not. */
export function callSitesOf(entry: (...args: never[]) => unknown): () => string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.stackTraceLimit = FRAMES;
    Error.prepareStackTrace = (_error, callSites) => callSites;
    Error.captureStackTrace(holder, entry);
    const sites = Array.isArray(holder.stack) ? holder.stack : [];
    return () => sites.flatMap((site) => site.getFileName() ?? []);
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
