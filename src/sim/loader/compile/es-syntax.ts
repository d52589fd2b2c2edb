import type { AnyNode, ExportDefaultDeclaration, Identifier, Literal, Program } from 'acorn';
import { eslintScope } from '../host.js';
import { memo } from '../memo.js';
import type { Edits } from './edits.js';
import { awaits, redirectImport, stringIn, walk } from './syntax.js';

export const LINKER = '$linker';
const DEFAULT = '$default';

/** What it takes to run a module's text as the body of a generator. */
export interface Rewritten {
  /** One line, which links the module. */
  readonly prologue: string;
  readonly requests: ReadonlyMap<string, readonly string[]>;
  readonly lazyRequests: readonly string[];
  readonly hasTopLevelAwait: boolean;
}

const quote = JSON.stringify;
const nameOf = (node: Identifier | Literal) => (node.type === 'Identifier' ? node.name : String(node.value));

/** Turns imports into reads of namespaces and exports into getters, which keeps bindings live and hoisted. */
export function rewriteEsModule(program: Program, edits: Edits): Rewritten {
  const scopes = eslintScope().analyze(program as never, { ecmaVersion: 2022, sourceType: 'module', ignoreEval: true });
  const requests = new Map<string, string[]>();
  /** The expression behind each imported name. */
  const imports = new Map<string, string>();
  /** The expression or local name behind each exported name. */
  const exports = new Map<string, string>();
  const statements: string[] = [];

  const read = (source: Literal, name?: string) => {
    const specifier = String(source.value);
    const names = memo(requests, specifier, (): string[] => []);
    const namespace = `$import${[...requests.keys()].indexOf(specifier)}`;
    if (name === undefined) return namespace;
    names.push(name);
    return /^[a-z_$][\w$]*$/i.test(name) ? `${namespace}.${name}` : `${namespace}[${quote(name)}]`;
  };

  for (const node of program.body) {
    if (node.type === 'ImportDeclaration') {
      read(node.source);
      for (const each of node.specifiers) {
        const name = each.type === 'ImportSpecifier' ? nameOf(each.imported) : 'default';
        imports.set(each.local.name, read(node.source, each.type === 'ImportNamespaceSpecifier' ? undefined : name));
      }
      edits.remove(node);
    } else if (node.type === 'ExportAllDeclaration') {
      if (node.exported) exports.set(nameOf(node.exported), read(node.source));
      else statements.push(`${LINKER}.exportAll(${read(node.source)});`);
      edits.remove(node);
    } else if (node.type === 'ExportNamedDeclaration' && node.declaration) {
      const { declaration } = node;
      const variables = scopes.getDeclaredVariables(declaration as never);
      for (const { name, scope } of variables) if (scope.type === 'module') exports.set(name, name);
      edits.remove({ start: node.start, end: declaration.start });
    } else if (node.type === 'ExportNamedDeclaration') {
      if (node.source) read(node.source);
      for (const { local, exported } of node.specifiers) {
        exports.set(nameOf(exported), node.source ? read(node.source, nameOf(local)) : nameOf(local));
      }
      edits.remove(node);
    } else if (node.type === 'ExportDefaultDeclaration')
      exports.set('default', declareDefault(node, edits, statements));
  }

  const uses = new Set<unknown>();
  for (const { name, references } of scopes.acquire(program as never, true)?.variables ?? []) {
    if (imports.has(name)) for (const { identifier } of references) uses.add(identifier);
  }
  const lazyRequests: string[] = [];
  const statementStarts = new Set<number>();
  let hasTopLevelAwait = false;
  walk(program, (node, parent, isTopLevel) => {
    redirectImport(node, edits);
    hasTopLevelAwait ||= isTopLevel && awaits(node);
    const lazy = node.type === 'ImportExpression' ? stringIn(node.source) : undefined;
    if (lazy !== undefined) lazyRequests.push(lazy);
    if (node.type === 'ExpressionStatement' && isStatementList(parent)) statementStarts.add(node.start);
    if (node.type === 'Property' && node.shorthand && uses.has(node.value)) {
      edits.insert(node.start, `${(node.key as Identifier).name}:`);
    }
    if (node.type !== 'Identifier' || parent?.type === 'ExportSpecifier' || !uses.delete(node)) return;
    const value = imports.get(node.name) as string;
    // A call must not get the namespace as `this`, and its parenthesis must not continue the line before.
    edits.replace(node, isCalled(node, parent) ? `${statementStarts.has(node.start) ? ';' : ''}(0,${value})` : value);
  });

  const prologue = [
    ...[...requests.keys()].map(
      (specifier, index) => `const $import${index}=${LINKER}.namespace(${quote(specifier)});`,
    ),
    ...[...exports]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, local]) => `${LINKER}.export(${quote(name)},()=>${imports.get(local) ?? local});`),
    ...statements,
  ].join('');
  return { prologue, requests, lazyRequests, hasTopLevelAwait };
}

function isStatementList(node: AnyNode | undefined): boolean {
  return /^(Program|BlockStatement|StaticBlock|SwitchCase)$/.test(node?.type ?? '');
}

function isCalled(node: AnyNode, parent: AnyNode | undefined): boolean {
  if (parent?.type === 'CallExpression') return parent.callee === node;
  return parent?.type === 'TaggedTemplateExpression' && parent.tag === node;
}

/** Returns the local name of the default export. */
function declareDefault(node: ExportDefaultDeclaration, edits: Edits, prologue: string[]): string {
  const { declaration } = node;
  const GAP = String.raw`(?:\s|/\*[^]*?\*/|//.*)*`;
  const endOf = (pattern: string, start: number) =>
    start + (new RegExp(`^${pattern}`).exec(edits.code.slice(start, node.end))?.[0].length ?? 0);
  const keywords = { start: node.start, end: endOf(`export${GAP}default`, node.start) };

  if ((declaration.type === 'FunctionDeclaration' || declaration.type === 'ClassDeclaration') && declaration.id) {
    edits.remove(keywords);
    return declaration.id.name;
  }
  if (declaration.type === 'FunctionDeclaration') {
    // It stays a declaration, so that it is hoisted.
    edits.remove(keywords);
    edits.insert(endOf(`(?:async${GAP})?function${GAP}\\*?`, declaration.start), ` ${DEFAULT}`);
    prologue.push(`({}).constructor.defineProperty(${DEFAULT},'name',{value:'default'});`);
    return DEFAULT;
  }
  // As a property's value, an anonymous class or function gets the name "default".
  edits.replace(keywords, `;const ${DEFAULT}={default:`);
  edits.insert(edits.code[node.end - 1] === ';' ? node.end - 1 : node.end, '}.default;');
  return DEFAULT;
}
