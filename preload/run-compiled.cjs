// Runs an entry file from what a test runner has compiled: `node run-compiled.cjs MODULES ENTRY ARGS`.
// src/sim/loader/compiled-app.ts makes MODULES.
const { readFileSync } = require('node:fs');
const Module = require('node:module');
const { dirname, isAbsolute } = require('node:path');
const { pathToFileURL } = require('node:url');
const { compileFunction } = require('node:vm');

const [modulesFile] = process.argv.splice(1, 2).slice(1);
const entry = process.argv[1];
/** By path: `{ code, isFromVite, imports }`, where `imports` has the path of each specifier. */
const modules = new Map(JSON.parse(readFileSync(modulesFile, 'utf8')));
const namespaces = new Map();

const resolved = (specifier, parent) => new Map(modules.get(parent)?.imports).get(specifier);

const { _resolveFilename: resolveFilename } = Module;
Module._resolveFilename = (request, parent, ...rest) =>
  resolved(request, parent?.filename) ?? resolveFilename.call(Module, request, parent, ...rest);

const { load } = Module.prototype;
Module.prototype.load = function (path) {
  const { code, isFromVite } = modules.get(path) ?? {};
  if (code === undefined || isFromVite) return load.call(this, path);
  Object.assign(this, { filename: path, paths: Module._nodeModulePaths(dirname(path)) });
  this._compile(code, path, 'commonjs');
  this.loaded = true;
};

/** As under Vitest, all that CommonJS exports can be imported by name. */
async function importExternal(path) {
  if (path.endsWith('.json') || modules.has(path)) return withDefault(require(path));
  const namespace = await import(isAbsolute(path) ? pathToFileURL(path).href : path);
  return require.cache[path] ? withDefault(namespace.default) : namespace;
}

function withDefault(exports) {
  if (exports?.__esModule && 'default' in exports) return exports;
  return new Proxy(Object(exports), { get: (target, name) => (name === 'default' ? exports : target[name]) });
}

/** `importers` are waiting for it, so one of those gets what has been exported so far. */
async function importFrom(parent, specifier, importers) {
  const path =
    resolved(specifier, parent) ??
    (specifier.startsWith('.') ? Module.createRequire(parent).resolve(specifier) : specifier);
  if (!modules.get(path)?.isFromVite) return importExternal(path);
  if (!namespaces.has(path)) evaluate(path, importers);
  const { exports, done } = namespaces.get(path);
  if (!importers.includes(path)) await done;
  return exports;
}

function evaluate(path, importers) {
  const exports = Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } });
  const define = (name, get) => Object.defineProperty(exports, name, { get, enumerable: true, configurable: true });
  const module = Object.assign(new Module(path), { filename: path });
  if (path === entry) process.mainModule = module;
  const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), main: path === entry };
  const scope = {
    __vite_ssr_exports__: exports,
    __vite_ssr_exportName__: define,
    __vite_ssr_exportAll__(from) {
      for (const name in from) if (name !== 'default' && !(name in exports)) define(name, () => from[name]);
    },
    __vite_ssr_import__: (specifier) => importFrom(path, specifier, [...importers, path]),
    __vite_ssr_dynamic_import__: (specifier) => importFrom(path, String(specifier), []),
    __vite_ssr_import_meta__: { ...meta, env: process.env },
    ...{ module, require: Module.createRequire(path), __filename: path, __dirname: meta.dirname },
  };
  const body = `'use strict';return(async()=>{${modules.get(path).code.replace(/^#!/, '//')}\n})()`;
  const run = compileFunction(body, Object.keys(scope), { filename: path });
  namespaces.set(path, { exports, done: Promise.resolve().then(() => run(...Object.values(scope))) });
}

if (modules.get(entry)?.isFromVite) evaluate(entry, []);
else if (modules.has(entry)) Module._load(entry, null, true);
else Module.runMain(entry);
