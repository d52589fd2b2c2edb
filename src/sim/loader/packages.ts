import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { memo } from './memo.js';

interface Manifest {
  readonly name?: string;
  readonly type?: string;
  readonly gypfile?: boolean;
  readonly napi?: unknown;
  readonly librdkafka?: unknown;
  readonly dependencies?: Record<string, string>;
}

/** The test steers the app through these, so both must have the same copy. */
const TEST_TOOLS = /^(nock|msw|@mswjs\/.*|sinon|@sinonjs\/.*|vitest|@vitest\/.*|jest|@jest\/.*)$/;
/** Each evaluation of these would patch the built-ins again, on top of the last. None keeps state that an app can see. */
const POLYFILLS = /^(reflect-metadata|core-js|graceful-fs|(@cspotcode\/)?source-map-support)$/;
const ADDON_TOOLS = /^(bindings|nan|node-addon-api|node-gyp-build.*|prebuild-install|(@mapbox\/)?node-pre-gyp)$/;
const PACKAGE_ROOT = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;

const manifests = new Map<string, Manifest | null>();
const sharedRoots = new Map<string, boolean>();

function manifestIn(directory: string): Manifest | null {
  return memo(manifests, directory, () => {
    const path = join(directory, 'package.json');
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8').trim()) : null;
  });
}

/** The directory of the nearest package.json. */
function scopeOf(path: string): string | undefined {
  const directory = dirname(path);
  if (directory === path || basename(directory) === 'node_modules') return undefined;
  return manifestIn(directory) ? directory : scopeOf(directory);
}

export function isInPackage(path: string): boolean {
  return PACKAGE_ROOT.test(path);
}

export function isJavaScript(path: string): boolean {
  return /\.[cm]?js$/.test(path);
}

export function isTypeScript(path: string): boolean {
  return /\.([cm]?ts|[jt]sx)$/.test(path);
}

/** What the extension or package.json says. Where neither does, the syntax decides. */
export function declaredFormat(path: string): 'module' | 'commonjs' | 'either' {
  if (/\.m[jt]s$/.test(path)) return 'module';
  if (/\.c[jt]s$/.test(path)) return 'commonjs';
  const scope = scopeOf(path);
  return scope !== undefined && manifestIn(scope)?.type === 'module' ? 'module' : 'either';
}

/** An addon is loaded once for a thread, and the JavaScript around it changes its classes. */
function wrapsAddon(root: string): boolean {
  const { gypfile, napi, dependencies = {} } = manifestIn(root) ?? {};
  if (gypfile || napi || existsSync(join(root, 'binding.gyp'))) return true;
  return Object.keys(dependencies).some((name) => ADDON_TOOLS.test(name));
}

/** Whether it belongs to a package that is built on librdkafka, whose threads nothing but the end of a process stops. */
export function isNativeClient(path: string): boolean {
  const [root] = PACKAGE_ROOT.exec(path) ?? [];
  return root !== undefined && manifestIn(root)?.librdkafka !== undefined;
}

/** It may be linked and not installed, and then its tests and examples lie beside its code. */
function isKafkaDouble(path: string): boolean {
  const scope = scopeOf(path);
  if (scope === undefined || manifestIn(scope)?.name !== 'kafka-double') return false;
  return /^(dist|src|matchers)[\\/]/.test(relative(scope, path));
}

/** Whether every start gets the test's own copy of this file. */
export function isShared(path: string): boolean {
  if (path.endsWith('.node') || isKafkaDouble(path)) return true;
  const [root, folder] = PACKAGE_ROOT.exec(path) ?? [];
  if (root === undefined || folder === undefined) return false;
  const name = folder.replace('\\', '/');
  return memo(sharedRoots, root, () => TEST_TOOLS.test(name) || POLYFILLS.test(name) || wrapsAddon(root));
}
