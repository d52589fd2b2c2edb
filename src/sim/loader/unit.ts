export type Awaitable<T> = T | Promise<T>;
export type Namespace = Record<string, unknown>;

/** What stands for `import` in compiled code. */
export interface Importer {
  (specifier: unknown): Promise<Namespace>;
  readonly meta: object;
  /** `Function`, for source text that holds a dynamic import. */
  readonly Function: unknown;
}

/** Takes a start's `globalThis` and a file's `import`, and gives the file's body. */
export type Factory<Body> = (global: object, importer: Importer) => Body;

/** What an ES module's body calls before it first yields. */
export interface Linker {
  readonly exports: Namespace;
  namespace(specifier: string): Namespace;
  export(name: string, get: () => unknown): void;
  exportAll(from: Namespace): void;
}

interface Located {
  /** The file's path, and its query if it was imported with one. A start evaluates each id once. */
  readonly id: string;
  readonly path: string;
}

interface Compiled extends Located {
  /** What it was compiled from. Only the app's own files keep it. */
  readonly code: string | undefined;
}

export interface CommonJsUnit extends Compiled {
  readonly format: 'commonjs';
  readonly factory: Factory<(...args: unknown[]) => void>;
  readonly assignedGlobals: readonly string[];
}

export interface EsUnit extends Compiled {
  readonly format: 'module';
  /** The body yields once, when it is linked. */
  readonly factory: Factory<(linker: Linker, ...commonJs: unknown[]) => Iterator<void> | AsyncIterator<void>>;
  readonly assignedGlobals: readonly string[];
  /** The specifier of each static import, in order, with the names that it must provide. */
  readonly requests: ReadonlyMap<string, readonly string[]>;
  /** The specifiers of dynamic imports, where they are literals. */
  readonly lazyRequests: readonly string[];
  readonly hasTopLevelAwait: boolean;
  /** Where the file's code starts in the text that was compiled. */
  readonly offset: number;
  /** Vite compiled it, so it has `require`, `module` and `import.meta.env` too, as under Vitest. */
  readonly isFromVite: boolean;
}

export interface JsonUnit extends Located {
  readonly format: 'json';
  readonly text: string;
}

/** A module that is not evaluated for each start: one of Node's, an addon, a mock. */
export interface SharedUnit extends Located {
  readonly format: 'shared';
  /** Its `module.exports`, or its namespace if `isNamespace`. */
  exports(): unknown;
  readonly isNamespace?: boolean;
  readonly isMock?: boolean;
  /** To be awaited before `exports` is called. */
  prepare?(): Promise<void>;
}

/** A module, compiled once for all starts. It holds no state of any. */
export type Unit = CommonJsUnit | EsUnit | JsonUnit | SharedUnit;

/** Finds and compiles modules as Node or a test runner would. It is called outside any process. */
export interface Source {
  /** False where Node alone would load the same. */
  readonly isTestRunner: boolean;
  entry(path: string): Awaitable<Unit>;
  /** As `require.resolve`. */
  resolve(request: string, parent: string, paths?: string[]): string;
  /** What `require` loads from a resolved path. */
  required(path: string): Unit;
  /** The test's mock of what `parent` requires, if there is one. */
  mock?(request: string, parent: string): SharedUnit | undefined;
  imported(specifier: string, parent: string): Awaitable<Unit>;
  /** For an ES module that is required, where nothing can be awaited. */
  importedSync(specifier: string, parent: string): Unit;
  /** Compiles what a require hook of the app has made of a file. */
  compile(code: string, path: string): Unit;
}
