import { readFileSync, statSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { contextSwitches } from '../../node/current-process.js';
import { Compiler } from '../compile/compiler.js';
import { importMetaResolve, NodeModule } from '../host.js';
import { memo, memoAsync } from '../memo.js';
import { declaredFormat, isInPackage, isShared, isTypeScript } from '../packages.js';
import type { Awaitable, SharedUnit, Source, Unit } from '../unit.js';
import { hasLoaderHooks, loadThroughHooks } from './node-hooks.js';
import { fromRequireHook, hasRequireHook, stripTypes } from './node-transforms.js';

const CONDITIONS = ['node', 'import', 'module-sync', 'node-addons'];

function conditions(): Set<string> {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS ?? ''].join(' ');
  return new Set([
    ...CONDITIONS,
    ...[...flags.matchAll(/(?:^| )(?:-C|--conditions)[ =](\S+)/g)].map((found) => found[1] as string),
  ]);
}

/** Tells whether an app's file has been edited. Packages are taken not to change. */
function versionOf(path: string): string {
  const stats = isInPackage(path) || path.startsWith('data:') ? undefined : statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.mtimeMs} ${stats.size}` : '';
}

/** What a shared package or a compiler patches as it loads, as graceful-fs does `process.cwd`, is not the app's doing. */
function asTestCode<T>(task: () => T): T {
  return contextSwitches.within(undefined, task);
}

/** Modules as Node finds them, with the require hooks and loader hooks that it was started with. */
export class NodeSource implements Source {
  readonly isTestRunner: boolean = false;
  private readonly paths = new Map<string, Map<string, string>>();
  private readonly urls = new Map<string, Map<string, { id: string; path: string }>>();
  private readonly units = new Map<string, { version: string; unit: Unit }>();
  private readonly compiled = new Map<string, { code: string; unit: Unit }>();
  private readonly hooked = new Map<string, Awaitable<Unit>>();
  private readonly hookedUnits = new Map<string, Unit>();

  constructor(protected readonly compiler = new Compiler()) {}

  entry(path: string): Awaitable<Unit> {
    return this.imported(pathToFileURL(path).href, path);
  }

  resolve(request: string, parent: string, paths?: string[]): string {
    if (paths) return this.resolverOf(parent)(request, { paths });
    const known = memo(this.paths, parent, () => new Map<string, string>());
    return memo(known, request, () => this.resolverOf(parent)(request));
  }

  required(path: string): Unit {
    const known = this.units.get(path);
    if (known?.version === '') return known.unit;
    const version = isBuiltin(path) ? '' : versionOf(path);
    if (known?.version === version) return known.unit;
    const unit = asTestCode(() => this.read(path));
    this.units.set(path, { version, unit });
    return unit;
  }

  imported(specifier: string, parent: string): Awaitable<Unit> {
    if (isBuiltin(specifier) || !hasLoaderHooks()) return this.importedSync(specifier, parent);
    if (isInPackage(parent) && !isTypeScript(specifier)) return this.importedSync(specifier, parent);
    return memoAsync(this.hooked, `${parent}\n${specifier}`, async () => {
      const { url, code, format } = await loadThroughHooks(specifier, pathToFileURL(parent).href);
      const { id, path } = locate(url);
      // `require` and `import` must find one copy of CommonJS.
      const isRequirable = format === 'commonjs' && hasRequireHook(path);
      if (code === undefined || isRequirable || isShared(path)) return this.unitAt(id, path);
      return memo(this.hookedUnits, id, () => ({ ...this.compiler.compile(code, path, format), id }));
    });
  }

  importedSync(specifier: string, parent: string): Unit {
    if (isBuiltin(specifier)) return this.required(specifier);
    const known = memo(this.urls, parent, () => new Map());
    const { id, path } = memo(known, specifier, () =>
      locate(importMetaResolve().moduleResolve(specifier, pathToFileURL(parent), conditions()).href),
    );
    return this.unitAt(id, path);
  }

  compile(code: string, path: string): Unit {
    const known = this.compiled.get(path);
    if (known?.code === code) return known.unit;
    const unit = this.compiler.compile(code, path, 'commonjs');
    this.compiled.set(path, { code, unit });
    return unit;
  }

  protected resolverOf(parent: string): (request: string, options?: { paths: string[] }) => string {
    return NodeModule.createRequire(parent).resolve;
  }

  protected compileFile(path: string): Unit {
    const isForNodeAlone = !isTypeScript(path) && (isInPackage(path) || declaredFormat(path) === 'module');
    const hooked = isForNodeAlone ? undefined : fromRequireHook(path);
    if (hooked !== undefined) return this.compiler.compile(hooked, path, 'either');
    return this.compiler.compile(isTypeScript(path) ? stripTypes(path) : readFileSync(path, 'utf8'), path);
  }

  protected shared(path: string): SharedUnit {
    // Under Jest this is the sandbox's, which has its own `process` and its own copy of each package.
    const require = createRequire(isBuiltin(path) ? __filename : path);
    const id = isBuiltin(path) ? path.replace(/^(node:)?/, 'node:') : path;
    const isNamespace = !isBuiltin(path) && !path.endsWith('.node') && declaredFormat(path) === 'module';
    return {
      format: 'shared',
      id,
      path,
      isNamespace,
      exports: () => (isBuiltin(path) ? require(path) : asTestCode(() => require(path))),
    };
  }

  private unitAt(id: string, path: string): Unit {
    const unit = this.required(path);
    return id === path || unit.format !== 'module' ? unit : { ...unit, id };
  }

  private read(path: string): Unit {
    if (path.startsWith('data:')) return this.readDataUrl(path);
    if (isBuiltin(path) || isShared(path)) return this.shared(path);
    if (path.endsWith('.json')) return { format: 'json', id: path, path, text: readFileSync(path, 'utf8').trim() };
    return this.compileFile(path);
  }

  private readDataUrl(url: string): Unit {
    const [, type = '', data = ''] = /^data:([^,]*),(.*)/s.exec(url) ?? [];
    const text = type.endsWith(';base64') ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
    if (type.startsWith('application/json')) return { format: 'json', id: url, path: url, text };
    return this.compiler.compile(text, url, 'module');
  }
}

function locate(url: string): { id: string; path: string } {
  if (!url.startsWith('file:')) return { id: url, path: url };
  const { search, hash } = new URL(url);
  const path = fileURLToPath(url);
  return { id: path + search + hash, path };
}

let source: NodeSource | undefined;

export function nodeSource(): NodeSource {
  source ??= new NodeSource();
  return source;
}
