import type { Namespace } from './unit.js';

const FUNCTION_PROPERTIES = new Set(['length', 'name', 'prototype', 'arguments', 'caller']);

export function createNamespace(): Namespace {
  return Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } });
}

export function defineExport(namespace: Namespace, name: string, get: () => unknown): void {
  Object.defineProperty(namespace, name, { get, enumerable: true, configurable: true });
}

const isObject = (value: unknown): value is Namespace => Object(value) === value;

/** Fills the namespace through which a CommonJS module is imported. */
export function exposeExports(namespace: Namespace, exports: unknown): void {
  if (isObject(exports)) {
    for (const name of Object.getOwnPropertyNames(exports)) {
      const isOfEveryFunction = typeof exports === 'function' && FUNCTION_PROPERTIES.has(name);
      if (!isOfEveryFunction) defineExport(namespace, name, () => exports[name]);
    }
  }
  defineExport(namespace, 'default', () => exports);
}

/** A CommonJS module as compiled TypeScript sees it: any member can be imported, and `__esModule` marks a default. */
export function withInterop(namespace: Namespace): Namespace {
  return new Proxy(namespace, {
    get(_, name: string) {
      const exports = namespace.default;
      if (!isObject(exports)) return namespace[name];
      if (name === 'default') return '__esModule' in exports && 'default' in exports ? exports.default : exports;
      return name in namespace || name === 'then' ? namespace[name] : exports[name];
    },
  });
}

/** What `require` gives for an ES module. */
export function requiredView(namespace: Namespace): unknown {
  if ('module.exports' in namespace) return namespace['module.exports'];
  if (!('default' in namespace) || '__esModule' in namespace) return namespace;
  const view = Object.create(null, Object.getOwnPropertyDescriptors(namespace));
  return Object.defineProperty(view, '__esModule', { value: true, enumerable: true });
}
