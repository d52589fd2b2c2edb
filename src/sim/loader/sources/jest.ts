import { createRequire, isBuiltin } from 'node:module';
import type { Context } from 'node:vm';
import { KafkaDoubleError } from '../../../base/errors.js';
import { hostRealm } from '../../node/host-realm.js';
import { Compiler } from '../compile/compiler.js';
import { NodeModule } from '../host.js';
import { declaredFormat, isInPackage, isJavaScript, isTypeScript } from '../packages.js';
import type { SharedUnit, Source, Unit } from '../unit.js';
import { NodeSource } from './node.js';

/** The parts of Jest's Runtime that are needed. It has no public way to transform a file without evaluating it. */
interface Runtime {
  readonly _environment: { getVmContext(): Context };
  requireModuleOrMock(from: string, request: string): unknown;
  /** Jest 29, and early releases of 30. */
  transformFile?(path: string, options?: object): string;
  readonly transformCache?: { transform(path: string, options?: object): string };
}

const AS_ES_MODULE = {
  isInternalModule: false,
  supportsDynamicImport: true,
  supportsExportNamespaceFrom: true,
  supportsStaticESM: true,
  supportsTopLevelAwait: true,
};

/** The runtime of this test file is the one that answers its `require`. */
function findRuntime(): Runtime | undefined {
  const { cache } = NodeModule.createRequire(__filename);
  let found: Runtime | undefined;
  for (const path of Object.keys(cache).filter((path) => /[\\/]jest-runtime[\\/]build[\\/]index\.js$/.test(path))) {
    const prototype: Runtime = cache[path]?.exports.default.prototype;
    const original = prototype.requireModuleOrMock;
    prototype.requireModuleOrMock = function (this: Runtime) {
      found = this;
    };
    try {
      createRequire(__filename)('node:path');
    } finally {
      prototype.requireModuleOrMock = original;
    }
  }
  return found;
}

/** Modules as Jest gives them: with its transforms, its moduleNameMapper and its mocks, and in its sandbox. */
class JestSource extends NodeSource {
  override readonly isTestRunner = true;
  /** The runtime, but saying whether it would give a mock in place of loading anything. */
  private readonly dryRun: Runtime;

  constructor(private readonly runtime: Runtime) {
    super(new Compiler(runtime._environment.getVmContext()));
    const [no, yes] = [{ value: () => false }, { value: () => true }];
    const methods = { requireModule: no, requireInternalModule: no, requireMock: yes, _requireMockWithId: yes };
    this.dryRun = Object.create(runtime, methods);
  }

  override entry(path: string): Unit {
    return this.required(path);
  }

  mock(request: string, parent: string): SharedUnit | undefined {
    try {
      if (!this.dryRun.requireModuleOrMock(parent, request)) return undefined;
    } catch {
      // What Jest cannot resolve is not mocked.
      return undefined;
    }
    const exports = () => this.runtime.requireModuleOrMock(parent, request);
    return { format: 'shared', id: `mock:${parent}:${request}`, path: request, isMock: true, exports };
  }

  override importedSync(specifier: string, parent: string): Unit {
    const mock = this.mock(specifier, parent);
    if (mock) return mock;
    try {
      return super.importedSync(specifier, parent);
    } catch (error) {
      if (isBuiltin(specifier) || !/MODULE_NOT_FOUND|DIR_IMPORT/.test(String((error as { code?: string }).code)))
        throw error;
      // It may be an alias, or lack its extension.
      return this.required(this.resolve(specifier, parent));
    }
  }

  protected override resolverOf(parent: string): NodeJS.RequireResolve {
    return createRequire(parent).resolve;
  }

  protected override compileFile(path: string): Unit {
    // Babel would turn these into CommonJS, which has no import.meta and no top-level await.
    if (isJavaScript(path) && (isInPackage(path) || declaredFormat(path) === 'module')) return super.compileFile(path);
    try {
      return this.compiler.compile(this.transform(path), path, 'either');
    } catch (cause) {
      if (!isTypeScript(path) || (cause as Error).name !== 'SyntaxError') throw cause;
      const advice = 'Give Jest a transform for it, such as ts-jest or @swc/jest';
      throw new KafkaDoubleError(`Jest has not compiled ${path}. ${advice}.\n${(cause as Error).message}`, { cause });
    }
  }

  private transform(path: string): string {
    const options = declaredFormat(path) === 'module' ? AS_ES_MODULE : undefined;
    const code = this.runtime.transformFile?.(path, options) ?? this.runtime.transformCache?.transform(path, options);
    if (code !== undefined) return code;
    throw new KafkaDoubleError(`This version of Jest cannot compile ${path} for run(). Use Jest 29 or 30`);
  }
}

let source: JestSource | undefined;

/** Undefined outside Jest. */
export function jestSource(): Source | undefined {
  const runtime = source || hostRealm === globalThis ? undefined : findRuntime();
  if (runtime) source = new JestSource(runtime);
  return source;
}
