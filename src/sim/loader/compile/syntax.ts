import type { AnyNode, Program } from 'acorn';
import { acorn } from '../host.js';
import type { Edits } from './edits.js';

/** As long as the keyword that it replaces, so that no column moves. */
export const IMPORT = '$mport';
const DYNAMIC_IMPORT = /(?<![\w$.])import(?=\s*\()/g;

export function parse(code: string, path: string, sourceType: 'module' | 'script'): Program {
  try {
    const allowReturnOutsideFunction = sourceType === 'script';
    return acorn().parse(code, { ecmaVersion: 'latest', sourceType, ranges: true, allowReturnOutsideFunction });
  } catch (error) {
    const { message, loc } = error as SyntaxError & { loc?: { line: number; column: number } };
    if (!loc) throw error;
    throw new SyntaxError(`${message.replace(/ \(\d+:\d+\)$/, '')} at ${path}:${loc.line}:${loc.column + 1}`);
  }
}

/** Visits parents before their children. */
export function walk(
  node: AnyNode,
  visit: (node: AnyNode, parent: AnyNode | undefined, isTopLevel: boolean) => void,
  parent?: AnyNode,
  isTopLevel = true,
): void {
  visit(node, parent, isTopLevel);
  const childrenAreTopLevel = isTopLevel && !node.type.includes('Function');
  for (const value of Object.values(node)) {
    if (typeof value !== 'object' || value === null) continue;
    for (const child of Array.isArray(value) ? value : [value]) {
      if (typeof child?.type === 'string') walk(child, visit, node, childrenAreTopLevel);
    }
  }
}

export function awaits(node: AnyNode): boolean {
  if (node.type === 'ForOfStatement') return node.await;
  return node.type === 'AwaitExpression' || (node.type === 'VariableDeclaration' && node.kind === 'await using');
}

export function stringIn(node: AnyNode | undefined): string | undefined {
  return node?.type === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}

export function redirectImportsInText(code: string): string {
  return code.replace(DYNAMIC_IMPORT, () => IMPORT);
}

/** Parsing is slow, and most matches in CommonJS are types in comments. */
export function mayImport(code: string): boolean {
  return [...code.matchAll(DYNAMIC_IMPORT)].some(({ index }) => {
    const before = code.slice(code.lastIndexOf('\n', index) + 1, index);
    return !/^\s*(\/\/|\/?\*)/.test(before) || before.includes('*/');
  });
}

/** Sends a dynamic import or `import.meta` to the start's loader, also where `eval` or `Function` hides it from a compiler. */
export function redirectImport(node: AnyNode, edits: Edits): void {
  if (node.type === 'ImportExpression' || (node.type === 'MetaProperty' && node.meta.name === 'import')) {
    edits.replace({ start: node.start, end: node.start + IMPORT.length }, IMPORT);
  }
  if ((node.type !== 'CallExpression' && node.type !== 'NewExpression') || node.callee.type !== 'Identifier') return;
  const { callee } = node;
  const text = node.arguments.at(-1);
  if (text?.type !== 'Literal' && text?.type !== 'TemplateLiteral') return;
  if (callee.name !== 'eval' && callee.name !== 'Function') return;
  const parts = text.type === 'Literal' ? [text] : text.quasis;
  const starts = parts.flatMap(({ start, end }) =>
    [...edits.code.slice(start, end).matchAll(DYNAMIC_IMPORT)].map(({ index }) => start + index),
  );
  if (callee.name === 'eval') for (const start of starts) edits.replace({ start, end: start + IMPORT.length }, IMPORT);
  else if (starts.length > 0) edits.replace(callee, `${IMPORT}.Function`);
}
