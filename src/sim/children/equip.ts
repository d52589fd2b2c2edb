import { basename, dirname, join } from 'node:path';
import { childNodeOptions } from '../node/kafkajs-defaults.js';
import type { ProcessHost } from '../processes/process-host.js';
import type { ChildClock, ClockedChild } from './child-clock.js';
import { preloadLibrary } from './library.js';
import { LibraryClock } from './library-clock.js';
import { NodeClock } from './node-clock.js';
import { PRELOADS } from './preloads.js';

export interface Equipment {
  /** All of its variables. */
  readonly env: NodeJS.ProcessEnv;
  readonly clock: ChildClock | undefined;
  readonly hasLibrary: boolean;
}

export function isNode(command: string): boolean {
  return command === process.execPath || /^node(js|\.exe)?$/i.test(basename(command));
}

/** Chooses what is preloaded into a child, and its clock. `path` is free for files, with any ending. */
export async function equip(
  { command, env, path }: { command: string; env: NodeJS.ProcessEnv; path: string },
  child: ClockedChild,
  host: ProcessHost,
): Promise<Equipment> {
  const isWanted = env.KAFKA_DOUBLE_CHILD_CLOCK !== 'off';
  const library = isWanted ? await preloadLibrary() : undefined;
  let clock: ChildClock | undefined;
  if (library && host.movesOwnTime) clock = new LibraryClock(child, host, path);
  else if (isWanted && host.movesOwnTime && isNode(command)) clock = new NodeClock(child, host);
  const nodeOptions = [
    // First, so that it caches what the hooks of the others have made of a module.
    clock && `--require ${JSON.stringify(join(PRELOADS, 'node.cjs'))}`,
    childNodeOptions(env, dirname(path)),
  ];
  const added = {
    NODE_OPTIONS: joined(nodeOptions),
    LD_PRELOAD: joined([env.LD_PRELOAD, library]),
    KAFKA_DOUBLE_CODE_CACHE: dirname(path),
  };
  return { env: { ...env, ...added, ...(await clock?.open()) }, clock, hasLibrary: library !== undefined };
}

function joined(words: readonly (string | undefined)[]): string | undefined {
  return words.filter(Boolean).join(' ') || undefined;
}
