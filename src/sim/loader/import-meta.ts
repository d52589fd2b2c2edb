import { dirname, isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { outsideProcesses } from '../node/current-process.js';
import { importMetaResolve } from './host.js';
import { memo } from './memo.js';
import type { EsUnit } from './unit.js';

const urls = new WeakMap<EsUnit, string>();

/** As under Vitest: the environment, with three flags as booleans. */
const VITE_ENV = new Proxy(
  {},
  {
    get: (_, name: string) => (['DEV', 'PROD', 'SSR'].includes(name) ? Boolean(process.env[name]) : process.env[name]),
    has: (_, name) => name in process.env,
    ownKeys: () => Reflect.ownKeys(process.env),
    getOwnPropertyDescriptor: (_, name) => Object.getOwnPropertyDescriptor(process.env, name),
  },
);

export function importMeta(unit: EsUnit, main: boolean): object {
  const { id, path } = unit;
  const query = id.startsWith(path) ? id.slice(path.length) : '';
  const url = memo(urls, unit, () => (isAbsolute(path) ? pathToFileURL(path).href + query : id));
  const resolve = (specifier: string) => outsideProcesses(() => importMetaResolve().resolve(specifier, url));
  return {
    __proto__: null,
    dirname: dirname(path),
    filename: path,
    main,
    resolve,
    url,
    ...(unit.isFromVite && { env: VITE_ENV }),
  };
}
