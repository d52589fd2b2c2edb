import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { hostRealm } from '../../node/host-realm.js';
import { type CommonJsModule, NodeModule, sourcemapCodec } from '../host.js';
import type { Edits } from './edits.js';

/** Node keeps a map for as long as the module that brought it. */
const carriers = new Map<string, CommonJsModule>();

/** By the name that stack traces have for it. */
const compiled = new Map<string, Edits>();

export function readMap(code: string, path: string): { mappings: string } | undefined {
  const url = [...code.matchAll(/\/\/# sourceMappingURL=(\S+)\s*$/gm)].at(-1)?.[1];
  if (url === undefined) return undefined;
  const file = resolve(dirname(path), url);
  try {
    if (url.startsWith('data:')) return JSON.parse(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString());
    return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  } catch {
    // Node ignores a broken map too.
    return undefined;
  }
}

/** Moves the columns of a map as the edits have moved those of the code. */
function shift(mappings: string, { code, inOrder }: Edits): string {
  const lines = sourcemapCodec().decode(mappings);
  let lineStart = 0;
  let next = 0;
  for (const segments of lines) {
    let moved = 0;
    while ((inOrder[next]?.start ?? lineStart) < lineStart) next++;
    for (const segment of segments) {
      for (let edit = inOrder[next]; edit && edit.end <= lineStart + segment[0]; edit = inOrder[++next]) {
        moved += edit.text.length - (edit.end - edit.start);
      }
      segment[0] += moved;
    }
    lineStart = code.indexOf('\n', lineStart) + 1 || code.length;
  }
  return sourcemapCodec().encode(lines);
}

/** The map of a file that was compiled here, if it has one. */
export function compiledMapOf(name: string): object | undefined {
  const edits = compiled.get(name);
  const map = edits && readMap(edits.code, name);
  if (!edits || typeof map?.mappings !== 'string') return undefined;
  return { ...map, mappings: edits.inOrder.length > 0 ? shift(map.mappings, edits) : map.mappings };
}

export function wasCompiled(name: string): boolean {
  return compiled.has(name);
}

export function noteCompiled(name: string, edits: Edits): void {
  compiled.set(name, edits);
}

/** Node reads the maps only of what it compiles itself, so it is given an empty module with this file's name and map. */
export function registerSourceMap(path: string): void {
  const map = hostRealm.process.sourceMapsEnabled ? compiledMapOf(path) : undefined;
  if (!map) return;
  const data = Buffer.from(JSON.stringify(map)).toString('base64');
  const carrier = new NodeModule(path);
  carrier._compile(`//# ${'sourceMappingURL'}=data:application/json;base64,${data}`, path);
  carriers.set(path, carrier);
}
