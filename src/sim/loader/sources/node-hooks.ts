import { hostRealm } from '../../node/host-realm.js';
import { NodeModule } from '../host.js';

const SCHEME = 'kafka-double-source:';

export interface Hooked {
  readonly url: string;
  /** Absent where the hooks leave the file to Node. */
  readonly code?: string;
  readonly format: 'module' | 'commonjs';
}

/**
 * Node has no call that runs its loader hooks without evaluating the result. So this hook comes first, asks the others
 * about the module that a URL names, and answers with a module that holds what they said.
 */
const HOOKS = `
const SCHEME = ${JSON.stringify(SCHEME)};
const then = (value, next) => (typeof value?.then === 'function' ? value.then(next) : next(value));
const pack = (value) => SCHEME + encodeURIComponent(JSON.stringify(value));
const unpack = (url) => JSON.parse(decodeURIComponent(url.slice(SCHEME.length)));
const answer = (value) => ({ format: 'module', shortCircuit: true, source: 'export default ' + JSON.stringify(value) });

function resolve(given, context, next) {
  if (!given.startsWith(SCHEME)) return next(given, context);
  const { specifier, parentURL } = unpack(given);
  return then(next(specifier, { ...context, parentURL }), ({ url, format }) => ({
    url: pack({ url, format }),
    format: 'module',
    shortCircuit: true,
  }));
}

function load(given, context, next) {
  if (!given.startsWith(SCHEME)) return next(given, context);
  const { url, format } = unpack(given);
  if (!url.startsWith('file:') || /\\/node_modules\\/|\\.(json|node)$/.test(url)) return answer({ url });
  return then(next(url, { ...context, format }), ({ format, source }) => {
    const isCompiled = source != null && (format === 'module' || format === 'commonjs');
    return answer(isCompiled ? { url, format, code: Buffer.from(source).toString() } : { url });
  });
}
`;

let importNatively: ((url: string) => Promise<{ default: Hooked }>) | undefined;
let hasHooks: boolean | undefined;

/** Whether Node was started with something that may have registered hooks, as `--import tsx` does. */
export function hasLoaderHooks(): boolean {
  const { execArgv, env } = hostRealm.process;
  hasHooks ??=
    hostRealm === globalThis && /--(import|(experimental-)?loader)\b/.test(`${execArgv} ${env.NODE_OPTIONS}`);
  return hasHooks;
}

function install(): NonNullable<typeof importNatively> {
  // Synchronous hooks come before all others, where Node has them.
  if (NodeModule.registerHooks) NodeModule.registerHooks(hostRealm.Function(`${HOOKS} return { resolve, load };`)());
  else NodeModule.register(`data:text/javascript,${encodeURIComponent(`${HOOKS} export { resolve, load };`)}`);
  // The build would turn a dynamic import in this file into require().
  const module = new NodeModule(__filename);
  module._compile('module.exports = (url) => import(url);', `${__filename}.cjs`);
  return module.exports as NonNullable<typeof importNatively>;
}

export async function loadThroughHooks(specifier: string, parentURL: string): Promise<Hooked> {
  importNatively ??= install();
  return (await importNatively(SCHEME + encodeURIComponent(JSON.stringify({ specifier, parentURL })))).default;
}
