import { createNamespace, defineExport, exposeExports, withInterop } from './namespace.js';
import { isJavaScript } from './packages.js';
import type { EsUnit, Linker, Namespace, Unit } from './unit.js';

/** What a record needs from the start that it belongs to. */
export interface Evaluator {
  readonly isAlive: boolean;
  instantiate(unit: EsUnit, linker: Linker): Iterator<void> | AsyncIterator<void>;
  /** Evaluates it if need be, and gives its `module.exports`. */
  exportsOf(unit: Exclude<Unit, EsUnit>): unknown;
}

/** A module in one start's graph of imports. Linking and evaluation follow the order that ECMAScript gives them. */
export class ModuleRecord {
  namespace = createNamespace();
  /** By specifier. Absent until all have been fetched. */
  dependencies: ReadonlyMap<string, ModuleRecord> | undefined;
  private status: 'unlinked' | 'linked' | 'evaluating' | 'evaluated' = 'unlinked';
  private body: Iterator<void> | AsyncIterator<void> | undefined;
  private readonly starExports: ModuleRecord[] = [];
  /** Set while it awaits, or waits for a dependency that does. */
  private pending: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;

  constructor(
    readonly unit: Unit,
    private readonly evaluator: Evaluator,
  ) {}

  get isLinked(): boolean {
    return this.status !== 'unlinked';
  }

  /** Whether evaluating it now would have to wait. */
  isAsync(seen = new Set<ModuleRecord>()): boolean {
    if (this.status === 'evaluated') return this.pending !== undefined;
    if (this.unit.format !== 'module' || seen.has(this)) return false;
    seen.add(this);
    return this.unit.hasTopLevelAwait || [...(this.dependencies?.values() ?? [])].some((each) => each.isAsync(seen));
  }

  /** Creates the bindings of its whole graph. None of the app's code runs. */
  link(): void {
    const linked: ModuleRecord[] = [];
    this.bind(linked);
    for (const record of linked) record.copyStarExports();
  }

  /** Gives a promise only if a top-level await is in the way. */
  evaluate(): Promise<void> | undefined {
    if (this.failure) throw this.failure.error;
    if (this.status !== 'linked') return this.pending;
    this.status = 'evaluating';
    try {
      const waits = [...(this.dependencies?.values() ?? [])].flatMap((dependency) => dependency.evaluate() ?? []);
      this.pending = (waits.length > 0 ? Promise.all(waits).then(() => this.run()) : this.run())?.then(() => {
        this.pending = undefined;
      });
      // A sibling may throw before anything has awaited this.
      this.pending?.catch(() => {});
      return this.pending;
    } catch (error) {
      this.failure = { error };
      throw error;
    } finally {
      this.status = 'evaluated';
    }
  }

  namespaceFor(importer: Unit): Namespace {
    const isCommonJs = this.unit.format === 'commonjs' || (this.unit.format === 'shared' && !this.unit.isNamespace);
    const hasInterop = importer.format === 'module' && importer.isFromVite && !isJavaScript(importer.path);
    return isCommonJs && hasInterop ? withInterop(this.namespace) : this.namespace;
  }

  private bind(linked: ModuleRecord[]): void {
    if (this.isLinked) return;
    this.status = 'linked';
    const { unit, namespace } = this;
    if (unit.format === 'shared' && unit.isNamespace) this.namespace = unit.exports() as Namespace;
    if (unit.format !== 'module') return;
    for (const dependency of this.dependencies?.values() ?? []) dependency.bind(linked);
    const owners = new Map<Namespace, ModuleRecord>();
    this.body = this.evaluator.instantiate(unit, {
      exports: namespace,
      namespace: (specifier) => {
        const dependency = this.dependencies?.get(specifier) as ModuleRecord;
        const imported = dependency.namespaceFor(unit);
        owners.set(imported, dependency);
        return imported;
      },
      export: (name, get) => defineExport(namespace, name, get),
      exportAll: (from) => void this.starExports.push(owners.get(from) as ModuleRecord),
    });
    void this.body.next();
    linked.push(this);
  }

  private copyStarExports(into = this.namespace, seen = new Set<ModuleRecord>([this])): void {
    for (const record of this.starExports) {
      if (seen.has(record)) continue;
      seen.add(record);
      const from = record.namespace;
      for (const name of Object.keys(from)) {
        if (name !== 'default' && name !== '__esModule' && !(name in into)) defineExport(into, name, () => from[name]);
      }
      record.copyStarExports(into, seen);
    }
  }

  private run(): Promise<void> | undefined {
    const { unit, evaluator } = this;
    if (!evaluator.isAlive) return new Promise(() => {});
    if (unit.format === 'json') {
      const value = evaluator.exportsOf(unit);
      // Vite gives a JSON file's keys as names too.
      exposeExports(this.namespace, value);
    } else if (unit.format === 'module') {
      // What a CommonJS module exports is known only now.
      this.copyStarExports();
      this.checkImports(unit);
      const result = this.body?.next();
      if (unit.hasTopLevelAwait) return result as Promise<never>;
    } else if (unit.format === 'commonjs' || !unit.isNamespace)
      exposeExports(this.namespace, evaluator.exportsOf(unit));
    return undefined;
  }

  private checkImports({ requests, path }: EsUnit): void {
    for (const [specifier, { unit, status, namespace }] of this.dependencies ?? []) {
      if (unit.format !== 'module' || status !== 'evaluated') continue;
      const missing = requests.get(specifier)?.find((name) => !(name in namespace));
      if (missing === undefined) continue;
      throw new SyntaxError(
        `The module '${specifier}' does not provide an export named '${missing}', which ${path} imports`,
      );
    }
  }
}
