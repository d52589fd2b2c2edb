import { type Context, compileFunction } from 'node:vm';
import { withProductionRetries } from '../../node/kafkajs-defaults.js';
import { globalsAssignedIn } from '../globals.js';
import { declaredFormat, isInPackage } from '../packages.js';
import type { CommonJsUnit, EsUnit, Factory } from '../unit.js';
import { Edits } from './edits.js';
import { LINKER, rewriteEsModule } from './es-syntax.js';
import { noteCompiled, registerSourceMap } from './source-maps.js';
import { IMPORT, mayImport, parse, redirectImport, walk } from './syntax.js';
import { rewriteViteModule } from './vite-syntax.js';

const COMMONJS_PARAMETERS = 'exports,require,module,__filename,__dirname';
/** What V8 says of an ES module that is compiled as a function. */
const ES_SYNTAX = /import statement|'export'|import\.meta|await is only valid/;

const isSyntaxError = (error: unknown): error is SyntaxError => (error as Error | undefined)?.name === 'SyntaxError';
const editable = (code: string) =>
  new Edits(
    withProductionRetries(code)
      .replace(/^\uFEFF/, '')
      .replace(/^#!/, '//'),
  );

/** Turns JavaScript into functions that each start calls again, since Node never frees an ES module. */
export class Compiler {
  /** `context` is the runner's sandbox, if it has one. */
  constructor(private readonly context?: Context) {}

  /** With 'either', what does not compile as CommonJS is an ES module, as in Node. */
  compile(
    code: string,
    path: string,
    format: 'module' | 'commonjs' | 'either' = declaredFormat(path),
  ): CommonJsUnit | EsUnit {
    if (format === 'module') return this.esModule(code, path, false);
    try {
      return this.commonJs(code, path);
    } catch (error) {
      if (format === 'commonjs' || !isSyntaxError(error)) throw error;
      try {
        return this.esModule(code, path, false);
      } catch (esError) {
        throw ES_SYNTAX.test(error.message) ? esError : error;
      }
    }
  }

  /** `filename` is the name under which Vitest knows its source map. */
  compileVite(code: string, path: string, filename: string): EsUnit {
    return { ...this.esModule(code, filename, true), path };
  }

  private commonJs(code: string, path: string): CommonJsUnit {
    const edits = editable(code);
    const head = `return function(${COMMONJS_PARAMETERS}){`;
    let factory: CommonJsUnit['factory'] = this.factory(head, edits, '}', path);
    if (mayImport(code)) {
      walk(parse(edits.code, path, 'script'), (node) => redirectImport(node, edits));
      factory = this.factory(head, edits, '}', path);
    }
    registerSourceMap(path);
    return {
      format: 'commonjs',
      id: path,
      path,
      code: isInPackage(path) ? undefined : code,
      factory,
      assignedGlobals: globalsAssignedIn(code),
    };
  }

  private esModule(code: string, path: string, isFromVite: boolean): EsUnit {
    const edits = editable(code);
    const rewrite = isFromVite ? rewriteViteModule : rewriteEsModule;
    const { prologue, ...facts } = rewrite(parse(edits.code, path, 'module'), edits);
    const parameters = isFromVite ? `${LINKER},${COMMONJS_PARAMETERS}` : LINKER;
    // In a block, the module may declare a `require` or a `__dirname` of its own.
    const head = `'use strict';return ${facts.hasTopLevelAwait ? 'async ' : ''}function*(${parameters}){{${prologue}yield;`;
    const factory: EsUnit['factory'] = this.factory(head, edits, '}}', path);
    if (!isFromVite) registerSourceMap(path);
    return {
      format: 'module',
      id: path,
      path,
      code: isFromVite || !isInPackage(path) ? code : undefined,
      factory,
      assignedGlobals: globalsAssignedIn(code),
      isFromVite,
      offset: head.length + 1,
      ...facts,
    };
  }

  private factory<Body>(head: string, edits: Edits, tail: string, filename: string): Factory<Body> {
    const text = `${head}\n${edits}\n${tail}`;
    const options = { filename, lineOffset: -1, ...(this.context && { parsingContext: this.context }) };
    const outer = compileFunction(text, ['globalThis', 'global', IMPORT], options);
    noteCompiled(filename, edits);
    return (global, importer) => outer(global, global, importer);
  }
}
