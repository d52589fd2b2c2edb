import type { Hold, HoldOwner } from '../time/holds.js';

const DYNAMIC_IMPORT = /\bimport\s*\(|dynamic_import__\(/;
const LOADS_MODULES = new RegExp(`${DYNAMIC_IMPORT.source}|\\brequire\\(`);

/** Vitest has its main process load modules, and lists here those that it is waiting for. */
interface VitestWorker {
  readonly resolvingModules?: ReadonlySet<string>;
}

export function loadsModules(app: CallableFunction): boolean {
  return LOADS_MODULES.test(Function.prototype.toString.call(app));
}

/** What an app that is a function may be waiting for without any resource of its own to show it. */
export function functionHolds(app: CallableFunction, owner: HoldOwner, isUnseen: () => boolean): Hold[] {
  const { resolvingModules } = (globalThis as { __vitest_worker__?: VitestWorker }).__vitest_worker__ ?? {};
  const mayImport = DYNAMIC_IMPORT.test(Function.prototype.toString.call(app));
  const holds: Hold[] = [
    mayImport
      ? { owner, kind: 'uncertain', name: 'an import', isActive: isUnseen }
      : { owner, kind: 'promise', name: 'a promise that it did not make', yieldsToAdvance: true, isActive: isUnseen },
  ];
  if (resolvingModules)
    holds.push({ owner, kind: 'load', name: 'an import', isActive: () => resolvingModules.size > 0 });
  return holds;
}
