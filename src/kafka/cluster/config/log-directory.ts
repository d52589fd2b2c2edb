import type { BrokerConfig } from './broker-config.js';
import { splitList } from './values.js';

export const CORDONED_LOG_DIRS = 'cordoned.log.dirs';

/** The name of a broker's one log directory, which is on no disk. */
export function logDirectoryOf(config: BrokerConfig): string {
  return String(splitList(config.text('log.dirs') ?? config.text('log.dir') ?? '')[0]);
}

/** Takes a checked `cordoned.log.dirs`. With one directory, any entry cordons the whole broker. */
export function isCordoned(cordonedLogDirs: string | null | undefined): boolean {
  return splitList(cordonedLogDirs ?? '').length > 0;
}
