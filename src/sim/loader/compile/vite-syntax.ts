import type { AnyNode, Program } from 'acorn';
import type { Edits } from './edits.js';
import { LINKER, type Rewritten } from './es-syntax.js';
import { awaits, IMPORT, redirectImport, stringIn, walk } from './syntax.js';

const HELPERS = Object.entries({
  __vite_ssr_exports__: `${LINKER}.exports`,
  __vite_ssr_import__: `${LINKER}.namespace`,
  __vite_ssr_exportAll__: `${LINKER}.exportAll`,
  __vite_ssr_exportName__: `${LINKER}.export`,
  __vite_ssr_dynamic_import__: IMPORT,
  __vite_ssr_import_meta__: `${IMPORT}.meta`,
})
  .map(([name, value]) => `const ${name}=${value};`)
  .join('');

/** The statements that Vite writes for a static import or an export. */
const LINKAGE =
  /^(const __vite_ssr_import_\d+__ ?=|await __vite_ssr_import__\(|__vite_ssr_export(All|Name)__\(|Object\.defineProperty\(__vite_ssr_exports__,[^{]*\{[^{]*get\(\))/;

function specifierOfCall(node: AnyNode, name: string): string | undefined {
  const isCall = node.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === name;
  return isCall ? stringIn(node.arguments[0]) : undefined;
}

/** Vite's output awaits each import. With those moved to the prologue, it is linked and ordered as any ES module. */
export function rewriteViteModule(program: Program, edits: Edits): Rewritten {
  const requests = new Map<string, string[]>();
  const lazyRequests: string[] = [];
  let prologue = HELPERS;
  let hasTopLevelAwait = false;

  for (const statement of program.body) {
    const text = edits.code.slice(statement.start, statement.end);
    const isLinkage = LINKAGE.test(text);
    if (isLinkage) {
      prologue += `${text.replace('await __vite_ssr_import__', '__vite_ssr_import__').replace(/\s*\n\s*/g, ' ')};`;
      edits.remove(statement);
    }
    walk(statement, (node, _parent, isTopLevel) => {
      const request = specifierOfCall(node, '__vite_ssr_import__');
      if (request !== undefined) requests.set(request, []);
      if (isLinkage) return;
      const lazy = specifierOfCall(node, '__vite_ssr_dynamic_import__');
      if (lazy !== undefined) lazyRequests.push(lazy);
      redirectImport(node, edits);
      hasTopLevelAwait ||= isTopLevel && awaits(node);
    });
  }
  return { prologue, requests, lazyRequests, hasTopLevelAwait };
}
