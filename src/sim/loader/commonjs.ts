import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { outsideProcesses } from '../node/current-process.js';
import { type CommonJsModule, type Extensions, NodeModule } from './host.js';
import { memo } from './memo.js';
import type { Source, Unit } from './unit.js';

type Parent = CommonJsModule | null | undefined;
interface ResolveOptions {
  paths?: string[];
}

const searchPaths = new Map<string, string[]>();
const searchPathsOf = (directory: string) => memo(searchPaths, directory, () => NodeModule._nodeModulePaths(directory));

/**
 * One start's `node:module`. It has Node's extension points, so that module-alias, tsconfig-paths and require hooks work
 * and end with the start. `evaluate` runs a unit and leaves its exports in the module.
 */
export function createModuleSystem(source: Source, evaluate: (unit: Unit, module: CommonJsModule) => void) {
  const loadFile = (module: CommonJsModule, filename: string) =>
    evaluate(
      outsideProcesses(() => source.required(filename)),
      module,
    );

  class Module implements CommonJsModule {
    static Module = Module;
    static _cache: Record<string, CommonJsModule> = Object.create(null);
    static _extensions: Extensions = { '.js': loadFile, '.json': loadFile, '.node': loadFile };
    static main: CommonJsModule | undefined;

    path: string;
    filename: string;
    paths: string[];
    exports: unknown = {};
    loaded = false;
    children: CommonJsModule[] = [];
    parent: CommonJsModule | null;

    constructor(
      public id: string,
      parent: Parent,
    ) {
      this.filename = id ?? '';
      this.path = dirname(this.filename);
      this.paths = [...searchPathsOf(this.path)];
      this.parent = parent ?? null;
    }

    static _resolveFilename(request: string, parent: Parent, _isMain?: boolean, options?: ResolveOptions): string {
      if (isBuiltin(request)) return request;
      const from = parent?.filename || join(process.cwd(), 'index.js');
      const { length } = searchPathsOf(dirname(from));
      try {
        return outsideProcesses(() => source.resolve(request, from, options?.paths));
      } catch (error) {
        // The app may have added extensions or directories to look in.
        const directories = parent && parent.paths.length > length ? parent.paths : [];
        const stems = /^\.\.?([\\/]|$)/.test(request) || isAbsolute(request) ? [dirname(from)] : directories;
        const files = stems
          .flatMap((directory) => [resolve(directory, request), resolve(directory, request, 'index')])
          .flatMap((stem) => Object.keys(Module._extensions).map((extension) => stem + extension));
        const found = files.find((file) => existsSync(file));
        if (found === undefined) throw error;
        return found;
      }
    }

    static _load(request: string, parent: Parent, _isMain?: boolean): unknown {
      const mock = parent && outsideProcesses(() => source.mock?.(request, parent.filename));
      if (mock) return outsideProcesses(mock.exports);
      const filename = Module._resolveFilename(request, parent, false);
      if (!isBuiltin(filename)) return Module.obtain(filename, parent, (module) => module.load(filename)).exports;
      const module = { exports: undefined } as CommonJsModule;
      loadFile(module, filename);
      return module.exports;
    }

    /** The cached module, or a new one that `load` fills. */
    static obtain(filename: string, parent: Parent, load: (module: Module) => void): CommonJsModule {
      const cached = Module._cache[filename];
      if (cached) return cached;
      const module = filename === Module.main?.filename ? (Module.main as Module) : new Module(filename, parent);
      Module._cache[filename] = module;
      try {
        load(module);
      } catch (error) {
        delete Module._cache[filename];
        throw error;
      }
      module.loaded = true;
      parent?.children?.push(module);
      return module;
    }

    static createRequire = (from: string | URL) => {
      const path = typeof from === 'string' && !from.startsWith('file:') ? from : fileURLToPath(from);
      return Module.requireOf(new Module(/[\\/]$/.test(path) ? join(path, 'index.js') : path, null));
    };

    static requireOf(module: CommonJsModule) {
      const require = (request: string) => module.require(request);
      const resolve = (request: string, options?: ResolveOptions) =>
        Module._resolveFilename(request, module, false, options);
      resolve.paths = (request: string) => NodeModule.createRequire(module.filename).resolve.paths(request);
      return Object.assign(require, {
        resolve,
        main: Module.main,
        cache: Module._cache,
        extensions: Module._extensions,
      });
    }

    // Node's hooks would outlive the start, and see only the test's own imports.
    static register = () => {};
    static registerHooks = () => ({ deregister() {} });

    require(request: string): unknown {
      return Module._load(request, this, false);
    }

    load(filename: string): void {
      (Module._extensions[extname(filename)] ?? Module._extensions['.js'] ?? loadFile)(this, filename);
    }

    _compile(code: string, filename: string): void {
      evaluate(
        outsideProcesses(() => source.compile(code, filename)),
        this,
      );
    }
  }

  for (const key of Object.keys(NodeModule)) {
    if (!Object.hasOwn(Module, key)) Reflect.set(Module, key, Reflect.get(NodeModule, key));
  }
  return Module;
}
