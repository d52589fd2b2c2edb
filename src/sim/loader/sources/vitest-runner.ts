import type { Context } from 'node:vm';
import type { Namespace } from '../unit.js';

export interface Resolved {
  readonly id: string;
  readonly url: string;
}

/** Vitest's module runner, as far as it is needed. Vitest has no public way to transform a file without evaluating it. */
export interface Runner {
  /** Of the vmThreads and vmForks pools. */
  readonly context: Context | undefined;
  resolve(specifier: string, importer: string): Promise<Resolved>;
  /** Vite's output. Undefined where Vitest leaves the module to Node. */
  transform(module: Resolved, importer: string): Promise<string | undefined>;
  /** Makes the calls of `vi.mock` so far count. */
  resolveMocks(): Promise<void>;
  isMocked(module: Resolved): boolean;
  /** The test's own copy, or its mock. */
  import(module: Resolved): Promise<Namespace>;
}

interface Mocker {
  resolveMocks(): Promise<void>;
  getDependencyMock(id: string): unknown;
}

/** Vitest 4 and later. */
export interface ModuleRunnerMocker extends Mocker {
  resolveId(specifier: string, importer: string): Promise<Resolved>;
  readonly moduleRunner: {
    readonly vitestOptions: { readonly vm?: { readonly context: Context } };
    fetchModule(url: string, importer: string): Promise<{ meta: { code?: string; mockedModule?: unknown } }>;
    import(url: string): Promise<Namespace>;
  };
}

/** Vitest 3. */
export interface ViteNodeMocker extends Mocker {
  normalizePath(path: string): string;
  readonly executor: {
    readonly options: { readonly context?: Context; fetchModule(id: string): Promise<{ code?: string }> };
    readonly moduleCache: { get(path: string): { code?: string | undefined } };
    resolveUrl(specifier: string, importer: string): Promise<[url: string, path: string]>;
    dependencyRequest(url: string, path: string, callstack: string[]): Promise<Namespace>;
  };
}

export function moduleRunner(mocker: ModuleRunnerMocker): Runner {
  const runner = mocker.moduleRunner;
  return {
    context: runner.vitestOptions.vm?.context,
    resolve: (specifier, importer) => mocker.resolveId(specifier, importer),
    async transform({ url }, importer) {
      const { meta } = await runner.fetchModule(url, importer);
      if (!meta.mockedModule) return meta.code;
      // The runner remembers a mock that has been removed.
      return (await runner.fetchModule(`${url}${url.includes('?') ? '&' : '?'}_vitest_original`, importer)).meta.code;
    },
    resolveMocks: () => mocker.resolveMocks(),
    isMocked: ({ id }) => mocker.getDependencyMock(id) !== undefined,
    import: ({ url }) => runner.import(url),
  };
}

export function viteNodeRunner(mocker: ViteNodeMocker): Runner {
  const { executor } = mocker;
  return {
    context: executor.options.context,
    async resolve(specifier, importer) {
      const [url, id] = await executor.resolveUrl(specifier, importer);
      return { id, url };
    },
    async transform({ id, url }) {
      const { code } = await executor.options.fetchModule(url);
      // Stack traces are mapped by the code that is found here.
      if (code !== undefined) executor.moduleCache.get(id).code ??= code;
      return code;
    },
    resolveMocks: () => mocker.resolveMocks(),
    isMocked: ({ id }) => mocker.getDependencyMock(mocker.normalizePath(id)) !== undefined,
    import: ({ id, url }) => executor.dependencyRequest(url, id, []),
  };
}
