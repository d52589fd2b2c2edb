import { dirname } from 'node:path';
import { KafkaDoubleError } from '../../base/errors.js';
import { outsideProcesses } from '../node/current-process.js';
import { realTimers } from '../time/real-time.js';
import { Builtins } from './builtins.js';
import { createModuleSystem } from './commonjs.js';
import { IMPORT, redirectImportsInText } from './compile/syntax.js';
import { compiledApp } from './compiled-app.js';
import type { LoadHost } from './entry.js';
import { Globals } from './globals.js';
import { fetchGraph, fetchGraphSync, prefetchLazyImports } from './graph.js';
import type { CommonJsModule } from './host.js';
import { importMeta } from './import-meta.js';
import { memo } from './memo.js';
import { type Evaluator, ModuleRecord } from './module-record.js';
import { requiredView } from './namespace.js';
import { isJavaScript, isNativeClient } from './packages.js';
import type { CommonJsUnit, EsUnit, Importer, Linker, Namespace, Source, Unit } from './unit.js';

const never = () => new Promise<never>(() => {});
const nextTurn = () => new Promise((resolve) => realTimers.setImmediate(resolve));

/** The modules of one start. Nothing of the loader's refers to them once the process is gone. */
export class Registry implements Evaluator {
  private readonly records = new Map<string, ModuleRecord>();
  private readonly globals: Globals;
  private readonly builtins: Builtins;
  private readonly Module: ReturnType<typeof createModuleSystem>;
  private main: Unit | undefined;
  /** Settles when the latest import has had its turn. */
  private queue: Promise<unknown> | undefined;

  constructor(
    private readonly source: Source,
    private readonly host: LoadHost,
  ) {
    this.globals = new Globals(host);
    this.builtins = new Builtins(host);
    outsideProcesses(() => void host.gone.promise.then(() => this.dispose()));
    const required = (path: string) => this.records.get(path)?.unit ?? source.required(path);
    this.Module = createModuleSystem(Object.create(source, { required: { value: required } }), (unit, module) =>
      this.evaluateInto(unit, module),
    );
  }

  get isAlive(): boolean {
    return this.host.isAlive;
  }

  /** Evaluates the entry file, and gives its exports. */
  async runMain(path: string): Promise<unknown> {
    const { unit, namespace } = await this.load(path, async () => {
      const entry = await this.source.entry(path);
      this.main = entry;
      // TypeScript may be built as either kind of module, so it finds itself the main one by both tests.
      if (entry.format === 'commonjs' || (entry.format === 'module' && entry.isFromVite && !isJavaScript(path))) {
        this.Module.main = Object.assign(new this.Module(entry.path, null), { id: '.' });
      }
      await prefetchLazyImports(entry, this.source);
      return entry;
    });
    return unit.format === 'commonjs' ? namespace.default : namespace;
  }

  instantiate(unit: EsUnit, linker: Linker): Iterator<void> | AsyncIterator<void> {
    const body = this.bodyOf(unit);
    if (!unit.isFromVite) return body(linker);
    const module = (unit.id === this.main?.id && this.Module.main) || new this.Module(unit.path, null);
    return body(linker, ...this.commonJsArguments(module));
  }

  exportsOf(unit: Exclude<Unit, EsUnit>): unknown {
    if (unit.format !== 'shared') {
      return this.Module.obtain(unit.path, null, (module) => this.evaluateInto(unit, module)).exports;
    }
    if (unit.id === 'node:module') return this.Module;
    if (this.movesFor([unit])) throw new KafkaDoubleError(`${unit.path} is loaded by a child instead`);
    const exports = outsideProcesses(unit.exports);
    return unit.id.startsWith('node:') ? this.builtins.view(unit.id, exports) : exports;
  }

  /** A mock lives in the test's process, so an app that has one stays there. */
  private movesFor(units: readonly Unit[]): boolean {
    const { main, source, host } = this;
    if (!main || !units.some(({ format, path }) => format === 'shared' && isNativeClient(path))) return false;
    return outsideProcesses(() => {
      const compiled = source.isTestRunner ? compiledApp(main, source) : undefined;
      return (compiled !== undefined || !source.isTestRunner) && host.moveToChild(compiled);
    });
  }

  private dispose(): void {
    this.globals.dispose();
    this.builtins.dispose();
  }

  /**
   * Fetches a graph with the clock held, and evaluates it with the clock free. Imports are evaluated in the order in which
   * they were asked for, each in a turn of its own, so that it does not show which were compiled already.
   */
  private async load(name: string, find: () => Unit | Promise<Unit>): Promise<ModuleRecord> {
    if (!this.isAlive) return never();
    const release = this.host.hold(`${name} to load`);
    const previous = this.queue;
    const fetched = outsideProcesses(async () => {
      try {
        await previous;
        const record = this.recordOf(await find());
        await fetchGraph(record, this.source, this.recordOf);
        record.link();
        return record;
      } finally {
        await nextTurn();
      }
    });
    this.queue = outsideProcesses(() => fetched.catch(() => {}));
    let record: ModuleRecord;
    try {
      record = await fetched;
    } catch (error) {
      if (this.isAlive) throw error;
      return never();
    } finally {
      release();
    }
    if (!this.isAlive || this.movesFor([...this.records.values()].map(({ unit }) => unit))) return never();
    await record.evaluate();
    return record;
  }

  private readonly recordOf = (unit: Unit) => memo(this.records, unit.id, () => new ModuleRecord(unit, this));

  private evaluateInto(unit: Unit, module: CommonJsModule): void {
    if (unit.format === 'shared') module.exports = this.exportsOf(unit);
    else if (!this.isAlive) throw new KafkaDoubleError(`${unit.path} is not loaded, since its process has ended`);
    else if (unit.format === 'json') module.exports = parseJson(unit.text, unit.path);
    else if (unit.format === 'module') module.exports = requiredView(this.requireEsModule(unit));
    else this.bodyOf(unit).apply(module.exports, this.commonJsArguments(module));
  }

  private requireEsModule(unit: EsUnit): Namespace {
    const record = this.recordOf(unit);
    outsideProcesses(() => fetchGraphSync(record, this.source, this.recordOf));
    if (record.isAsync()) {
      const message = `require() cannot load ${unit.path}, since it or one of its imports has a top-level await. Import it`;
      throw Object.assign(new Error(message), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
    }
    record.link();
    void record.evaluate();
    return record.namespace;
  }

  private commonJsArguments(module: CommonJsModule): unknown[] {
    return [module.exports, this.Module.requireOf(module), module, module.filename, dirname(module.filename)];
  }

  private bodyOf<U extends CommonJsUnit | EsUnit>(unit: U): ReturnType<U['factory']> {
    this.globals.claim(unit.assignedGlobals);
    return unit.factory(this.globals.object, this.importerOf(unit)) as ReturnType<U['factory']>;
  }

  private importerOf(unit: CommonJsUnit | EsUnit): Importer {
    const importer = async (given: unknown) => {
      const specifier = String(given);
      const record = await this.load(specifier, () => this.source.imported(specifier, unit.path));
      return record.namespaceFor(unit);
    };
    importer.meta = unit.format === 'module' ? importMeta(unit, unit.id === this.main?.id) : {};
    // Not an arrow function, since it is called with `new` too.
    importer.Function = function compile(...texts: string[]) {
      const compiled = Function(...texts.map(redirectImportsInText));
      return Function(IMPORT, `return ${compiled}`)(importer);
    };
    return importer;
  }
}

function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${path}: ${(error as Error).message}`);
  }
}
