import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Frame, LIBRARY, type Site } from '../node/call-sites.js';
import { compiledMapOf, readMap } from './compile/source-maps.js';

interface VitestWorker {
  readonly evaluatedModules?: { getModuleById(id: string): { meta?: { code?: string } } | undefined };
  readonly moduleCache?: { get(id: string): { code?: string } };
}

/** The innermost line of the app's source, such as "src/pay.ts:31". In a bundle, only a map tells that from a package's. */
export function placeOf(site: Site): string | undefined {
  const found = site.map(originalOf).find(({ path }) => !LIBRARY.test(path));
  return found && `${relative('', found.path).replaceAll(sep, '/')}:${found.line}`;
}

const maps = new Map<string, SourceMap | undefined>();

function originalOf(frame: Frame): { path: string; line: number } {
  const path = pathOf(frame.file.replace(/\?.*/, ''));
  if (!maps.has(frame.file)) {
    const payload = compiledMapOf(frame.file) ?? readMap(codeOf(frame.file, path), path);
    maps.set(frame.file, payload && new SourceMap(payload as never));
  }
  const map = maps.get(frame.file);
  const entry = map?.findEntry(frame.line - 1, frame.column - 1);
  if (!map || !entry || !('originalSource' in entry)) return { path, line: lineByRunner(frame) };
  // As webpack names them.
  const source = entry.originalSource.replace(/^\w+:\/\/[^/]+\//, '');
  return { path: resolve(dirname(path), map.payload.sourceRoot ?? '', pathOf(source)), line: entry.originalLine + 1 };
}

function pathOf(name: string): string {
  return name.startsWith('file:') ? fileURLToPath(name) : name;
}

/** For a file that the test has loaded. */
function codeOf(id: string, path: string): string {
  const { evaluatedModules, moduleCache } =
    (globalThis as { __vitest_worker__?: VitestWorker }).__vitest_worker__ ?? {};
  try {
    return evaluatedModules?.getModuleById(id)?.meta?.code ?? moduleCache?.get(id).code ?? readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Jest and loaders such as tsx keep their maps to themselves, and apply them to stack traces. */
function lineByRunner({ callSite, line }: Frame): number {
  const stack = String(Error.prepareStackTrace?.(new Error(), [callSite]));
  return Number(/:(\d+):\d+\)?$/.exec(stack)?.[1] ?? line);
}
