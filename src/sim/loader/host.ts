import type * as Codec from '@jridgewell/sourcemap-codec';
import type * as Acorn from 'acorn';
import type * as EslintScope from 'eslint-scope';
import type * as Resolver from 'import-meta-resolve';
import { hostRealm } from '../node/host-realm.js';

/** A CommonJS module, with the members that require hooks have always relied on. */
export interface CommonJsModule {
  id: string;
  path: string;
  filename: string;
  paths: string[];
  exports: unknown;
  loaded: boolean;
  parent: CommonJsModule | null;
  children: CommonJsModule[];
  require(request: string): unknown;
  _compile(code: string, filename: string): unknown;
}

export type Extensions = Record<string, (module: CommonJsModule, filename: string) => void>;

interface ModuleClass {
  new (id: string): CommonJsModule;
  createRequire(path: string | URL): NodeJS.Require;
  _extensions: Extensions;
  _nodeModulePaths(directory: string): string[];
  register(url: string): void;
  registerHooks?(hooks: object): void;
  stripTypeScriptTypes?(code: string, options: object): string;
}

/** Node's own `node:module`. The one that Jest hands out loads into its sandbox. */
export const NodeModule = hostRealm.process.getBuiltinModule('module') as unknown as ModuleClass;

function library<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= NodeModule.createRequire(__filename)(name) as T;
    return loaded;
  };
}

// Loaded on first use, so that importing this package stays quick, and by Node, since Jest refuses ES modules.
export const acorn = library<typeof Acorn>('acorn');
export const eslintScope = library<typeof EslintScope>('eslint-scope');
export const importMetaResolve = library<typeof Resolver>('import-meta-resolve');
export const sourcemapCodec = library<typeof Codec>('@jridgewell/sourcemap-codec');
