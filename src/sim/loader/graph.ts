import type { ModuleRecord } from './module-record.js';
import { isInPackage } from './packages.js';
import type { Source, Unit } from './unit.js';

type RecordOf = (unit: Unit) => ModuleRecord;

/** Yields each import of a graph that has yet to be fetched, and is given its unit. */
function* missingImports(root: ModuleRecord, recordOf: RecordOf): Generator<[string, string], void, Unit> {
  const records = new Set([root]);
  for (const record of records) {
    const { unit } = record;
    if (record.isLinked || unit.format !== 'module') continue;
    if (!record.dependencies) {
      const dependencies = new Map<string, ModuleRecord>();
      for (const specifier of unit.requests.keys()) dependencies.set(specifier, recordOf(yield [specifier, unit.path]));
      record.dependencies = dependencies;
    }
    for (const dependency of record.dependencies.values()) records.add(dependency);
  }
}

/** Gives every ES module that `root` imports, directly or not, its dependencies. */
export async function fetchGraph(root: ModuleRecord, source: Source, recordOf: RecordOf): Promise<void> {
  if (root.unit.format === 'shared') await root.unit.prepare?.();
  const imports = missingImports(root, recordOf);
  for (let step = imports.next(); !step.done; ) {
    const found = source.imported(...step.value);
    const unit = 'format' in found ? found : await found;
    if (unit.format === 'shared' && unit.prepare) await unit.prepare();
    step = imports.next(unit);
  }
}

export function fetchGraphSync(root: ModuleRecord, source: Source, recordOf: RecordOf): void {
  const imports = missingImports(root, recordOf);
  for (let step = imports.next(); !step.done; ) step = imports.next(source.importedSync(...step.value));
}

const prefetched = new WeakSet<Unit>();

/** Compiles what the app's files may import later. It would otherwise come later in the first start than in the others. */
export async function prefetchLazyImports(unit: Unit, source: Source): Promise<void> {
  if (unit.format !== 'module' || prefetched.has(unit) || isInPackage(unit.path)) return;
  prefetched.add(unit);
  const prefetch = async (specifier: string) =>
    prefetchLazyImports(await source.imported(specifier, unit.path), source);
  // What cannot be loaded fails when the app asks for it.
  await Promise.allSettled([...unit.requests.keys(), ...unit.lazyRequests].map(prefetch));
}
