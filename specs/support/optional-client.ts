import { AsyncLocalStorage } from 'node:async_hooks';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Holds the function that hears why a client did not load, for the spec whose app is running. */
export const onMissingClient = new AsyncLocalStorage();

/** Loads a package that someone who checks a service need not have. Call it inside `kafka.run`. */
export function optionalClient(name) {
  try {
    return require(name);
  } catch (error) {
    const isAbsent = error.code === 'MODULE_NOT_FOUND' && error.message.startsWith(`Cannot find module '${name}'`);
    const problem = isAbsent ? 'is not installed' : `does not load (${error.message.split('\n')[0]})`;
    onMissingClient.getStore()?.(`It was skipped, since the client ${name} ${problem}.`);
    throw error;
  }
}
