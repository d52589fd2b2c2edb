import type { Source, Unit } from './unit.js';

const REQUIRE = /\brequire\((["'])([^"']+)\1\)/g;

/** One of an app's files, for preload/run-compiled.cjs. */
interface CompiledFile {
  readonly code: string;
  readonly isFromVite: boolean;
  /** Each specifier, with the path that it stands for. */
  readonly imports: [string, string][];
}

/** By path. */
export type CompiledApp = [string, CompiledFile][];

/** The app's own files as the test runner has compiled them, which Node alone may be unable to. Nothing if it has a mock. */
export function compiledApp(entry: Unit, source: Source): CompiledApp | undefined {
  const files = new Map<string, CompiledFile>();
  const units = new Set([entry]);
  for (const unit of units) {
    if (unit.format === 'shared' && unit.isMock) return undefined;
    if (!('code' in unit) || unit.code === undefined || files.has(unit.path)) continue;
    const imports = [...importsOf(unit, unit.code, source)];
    for (const [, imported] of imports) units.add(imported);
    const isFromVite = unit.format === 'module' && unit.isFromVite;
    // Any other ES module is as Node would load it.
    if (isFromVite || unit.format === 'commonjs')
      files.set(unit.path, { code: unit.code, isFromVite, imports: imports.map(([name, { path }]) => [name, path]) });
  }
  return [...files];
}

function* importsOf(unit: Unit, code: string, source: Source): Generator<[string, Unit]> {
  const isModule = unit.format === 'module';
  const specifiers = isModule
    ? [...unit.requests.keys(), ...unit.lazyRequests]
    : [...code.matchAll(REQUIRE)].map((found) => String(found[2]));
  for (const specifier of specifiers) {
    try {
      const found = isModule
        ? source.imported(specifier, unit.path)
        : (source.mock?.(specifier, unit.path) ?? source.required(source.resolve(specifier, unit.path)));
      // All that can be loaded has been fetched by now.
      if ('format' in found) yield [specifier, found];
      else found.catch(() => {});
    } catch {
      // It fails in the child too, if the app ever asks for it.
    }
  }
}
