import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { isAbsolute, normalize } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Compiler } from '../compile/compiler.js';
import { memo, memoAsync } from '../memo.js';
import { declaredFormat, isInPackage, isJavaScript, isShared } from '../packages.js';
import type { Awaitable, Namespace, SharedUnit, Source, Unit } from '../unit.js';
import { NodeSource } from './node.js';
import {
  type ModuleRunnerMocker,
  moduleRunner,
  type Resolved,
  type Runner,
  type ViteNodeMocker,
  viteNodeRunner,
} from './vitest-runner.js';

/** The app's ES modules and TypeScript come from Vite, with its plugins and aliases. The rest is as in Node, as Vitest has it. */
class VitestSource extends NodeSource {
  override readonly isTestRunner = true;
  private readonly resolved = new Map<string, Awaitable<Resolved>>();
  private readonly transformed = new Map<string, Awaitable<Unit>>();
  /** The paths of the modules that do not go through Vite, by id. */
  private readonly requirable = new Map<string, string>();
  /** The files that Vite has compiled. It has rewritten their specifiers, so it must resolve them. */
  private readonly inlined = new Set<string>();

  constructor(private readonly runner: Runner) {
    super(new Compiler(runner.context));
  }

  override async entry(path: string): Promise<Unit> {
    await this.runner.resolveMocks();
    return this.transform(await this.resolveId(path, path), path);
  }

  override imported(specifier: string, parent: string): Awaitable<Unit> {
    const isLeftToNode = isInPackage(parent) && !this.inlined.has(parent);
    // A package may load the app's files, as TypeORM does with entities.
    const isAppFile = () => (isAbsolute(specifier) || specifier.startsWith('file:')) && !isInPackage(specifier);
    if (specifier.startsWith('data:') || (isLeftToNode && !isAppFile())) return this.importedSync(specifier, parent);
    const module = this.resolveId(specifier, parent);
    return 'id' in module ? this.unitOf(module, parent) : module.then((found) => this.unitOf(found, parent));
  }

  private resolveId(specifier: string, parent: string): Awaitable<Resolved> {
    const request = specifier.startsWith('file:') ? fileURLToPath(specifier) + new URL(specifier).search : specifier;
    return memoAsync(this.resolved, `${parent}\n${specifier}`, () => this.runner.resolve(request, parent));
  }

  private unitOf(module: Resolved, parent: string): Awaitable<Unit> {
    if (this.runner.isMocked(module)) return { ...this.testCopy(module), isMock: true };
    return isBuiltin(module.url) ? this.required(module.url) : this.transform(module, parent);
  }

  private transform(module: Resolved, parent: string): Awaitable<Unit> {
    const requirable = this.requirable.get(module.id);
    if (requirable !== undefined) return this.required(requirable);
    return memoAsync(this.transformed, module.id, async () => {
      const [file = '', query] = module.id.split('?');
      const isFile = isAbsolute(file) && existsSync(file);
      const path = isFile ? normalize(file) : file;
      if (isFile && isShared(path)) return this.testCopy(module);
      if (isFile && query === undefined && this.isRequirable(path)) {
        this.requirable.set(module.id, path);
        return this.required(path);
      }
      const code = await this.runner.transform(module, parent);
      if (code === undefined) return isFile ? this.required(path) : this.importedSync(module.url, parent);
      const isCommonJs = !code.includes('__vite_ssr_') && /\bmodule\.exports\b|^exports\./m.test(code);
      if (isCommonJs) return this.compiler.compile(code, path, 'commonjs');
      this.inlined.add(path);
      const unit = this.compiler.compileVite(code, path, module.id);
      prepareCoverage(module.id, code, unit.offset);
      return { ...unit, id: query === undefined ? path : `${path}?${query}` };
    });
  }

  /** Vite has nothing to add to JSON and CommonJS, and `require` and `import` must find one copy. */
  private isRequirable(path: string): boolean {
    if (!isJavaScript(path) || declaredFormat(path) === 'module') return path.endsWith('.json');
    try {
      return this.required(path).format === 'commonjs';
    } catch {
      // A plugin may know its syntax.
      return false;
    }
  }

  private testCopy(module: Resolved): SharedUnit {
    let namespace: Namespace | undefined;
    const prepare = async () => {
      namespace = await this.runner.import(module);
    };
    return {
      format: 'shared',
      id: `vitest:${module.id}`,
      path: module.id,
      isNamespace: true,
      prepare,
      exports: () => namespace,
    };
  }
}

/** Vitest's coverage must learn where V8's ranges start, and Istanbul's counters must not be one start's own global. */
function prepareCoverage(id: string, code: string, startOffset: number): void {
  const vitest = globalThis as {
    __vitest_worker__?: { moduleExecutionInfo?: Map<string, object> };
    __VITEST_COVERAGE__?: object;
  };
  const executions = vitest.__vitest_worker__?.moduleExecutionInfo;
  if (!executions?.has(id)) executions?.set(id, { startOffset, duration: 0, selfTime: 0 });
  if (code.includes('__VITEST_COVERAGE__')) vitest.__VITEST_COVERAGE__ ??= {};
}

const sources = new WeakMap<object, Source>();

/** Undefined outside Vitest, and where Vitest is set to leave all loading to Node. */
export function vitestSource(): Source | undefined {
  const mocker = (globalThis as { __vitest_mocker__?: ModuleRunnerMocker | ViteNodeMocker }).__vitest_mocker__;
  if (!mocker || !('moduleRunner' in mocker || 'executor' in mocker)) return undefined;
  return memo(
    sources,
    mocker,
    () => new VitestSource('executor' in mocker ? viteNodeRunner(mocker) : moduleRunner(mocker)),
  );
}
