import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { currentProcess, outsideProcesses } from './current-process.js';
import { oncePerThread } from './host-realm.js';
import { inheritableProxy } from './inheritable-proxy.js';
import { nodeEnvFor } from './kafkajs-defaults.js';

/** The proxies that stand for an environment or for arguments, which `structuredClone` would refuse. */
export const cloneables = oncePerThread('cloneables', () => new WeakSet<object>());

/** The value with copies in place of those proxies, as far down as options and messages have them. */
export function withoutProxies(value: unknown, depth = 3): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (cloneables.has(value)) return Array.isArray(value) ? [...value] : { ...value };
  if (depth === 0 || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) !== null) return value;
  const copies = Object.entries(Object.getOwnPropertyDescriptors(value)).flatMap(([key, { value: field }]) => {
    const copy = withoutProxies(field, depth - 1);
    return Object.is(copy, field) ? [] : [[key, copy]];
  });
  return copies.length === 0 ? value : { ...value, ...Object.fromEntries(copies) };
}

/** The test's variables, and `added`. A spread would ask the system about each one three times. */
export function newEnvironment(added: Readonly<Record<string, string>>): NodeJS.ProcessEnv {
  const copy: NodeJS.ProcessEnv = {};
  outsideProcesses(() => {
    const original = process.env;
    for (const name of Object.getOwnPropertyNames(original)) copy[name] = original[name];
  });
  return Object.assign(copy, added);
}

/** As Node's own, which holds only strings. `variables` is asked each time, since a module may keep this for good. */
export function environmentView(shown: NodeJS.ProcessEnv, variables: () => NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  function get(_shown: object, key: string): unknown {
    const value = variables()[key];
    return key === 'NODE_ENV' && value === 'test' && currentProcess() ? nodeEnvFor(get) : value;
  }
  const view = inheritableProxy<NodeJS.ProcessEnv>(shown, {
    get,
    set: (_, key, value) => Reflect.set(variables(), key, `${value}`),
    defineProperty: (_, key, descriptor) =>
      Reflect.defineProperty(variables(), key, { ...descriptor, value: `${descriptor.value}` }),
    has: (_, key) => key in variables(),
    ownKeys: () => Reflect.ownKeys(variables()),
    deleteProperty: (_, key) => Reflect.deleteProperty(variables(), key),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(variables(), key),
  });
  cloneables.add(view);
  return view;
}

/** As in Node, a variable that is set already stays. */
export function loadEnvFile(env: NodeJS.ProcessEnv, path: string | URL | Buffer = '.env'): void {
  for (const [name, value] of Object.entries(parseEnv(readFileSync(path, 'utf8')))) env[name] ??= value;
}
