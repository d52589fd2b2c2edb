import { readFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { KafkaDoubleError } from '../../../base/errors.js';
import { hostRealm } from '../../node/host-realm.js';
import { NodeModule } from '../host.js';

const ADVICE =
  'Run the tests under Vitest, under Jest with a transform, or with `node --import tsx`, or give the built file';

export function hasRequireHook(path: string): boolean {
  return extname(path) in NodeModule._extensions;
}

/** What a require hook such as tsx's, ts-node's or Babel's would have Node compile. */
export function fromRequireHook(path: string): string | undefined {
  const hook = NodeModule._extensions[extname(path)];
  if (!hook) return undefined;
  let compiled: string | undefined;
  const module = Object.assign(new NodeModule(path), {
    filename: path,
    paths: NodeModule._nodeModulePaths(dirname(path)),
    _compile(code: string, _filename: string, format?: string) {
      // Some versions of Node have a hook of their own, which leaves the types for `_compile` to strip.
      if (!format?.includes('typescript')) compiled = code;
    },
  });
  hook(module, path);
  return compiled;
}

/** As Node would, where it does. */
export function stripTypes(path: string): string {
  const { process } = hostRealm;
  const mode = (process.features as { typescript?: string | false }).typescript;
  if (!mode || !NodeModule.stripTypeScriptTypes || path.endsWith('x')) {
    throw new KafkaDoubleError(`Nothing here compiles ${path}: Node ${process.version} does not by itself. ${ADVICE}`);
  }
  // Node warns that the function is experimental, though not when it strips a file itself.
  const emitWarning = Object.getOwnPropertyDescriptor(process, 'emitWarning') as PropertyDescriptor;
  Object.defineProperty(process, 'emitWarning', { value() {}, configurable: true });
  try {
    return NodeModule.stripTypeScriptTypes(readFileSync(path, 'utf8'), { mode, sourceMap: mode === 'transform' });
  } catch (cause) {
    throw new KafkaDoubleError(`Node cannot strip the types of ${path}: ${(cause as Error).message}. ${ADVICE}`, {
      cause,
    });
  } finally {
    Object.defineProperty(process, 'emitWarning', emitWarning);
  }
}
