import type { Runtime } from '../runtime.js';
import { Admin } from './admin.js';
import { Obstacles } from './quiescence/obstacles.js';
import { Appender } from './topics/appender.js';
import { LogReader } from './topics/log-reader.js';
import { FetchWatcher } from './traffic/fetch-watcher.js';
import { MemberWatcher } from './traffic/member-watcher.js';
import { ShareFetchWatcher } from './traffic/share-fetch-watcher.js';
import { TransactionWatcher } from './traffic/transaction-watcher.js';

/** What the handles of one cluster share. */
export interface Context {
  readonly runtime: Runtime;
  readonly admin: Admin;
  readonly logs: LogReader;
  readonly appender: Appender;
  readonly members: MemberWatcher;
  readonly fetches: FetchWatcher;
  readonly shareFetches: ShareFetchWatcher;
  readonly transactions: TransactionWatcher;
  readonly obstacles: Obstacles;
}

/** Call it before any client connects, since it watches their traffic. */
export function createContext(runtime: Runtime): Context {
  const admin = new Admin(runtime);
  const fetches = new FetchWatcher();
  const members = new MemberWatcher(() => fetches.count);
  const shareFetches = new ShareFetchWatcher();
  const transactions = new TransactionWatcher();
  const obstacles = new Obstacles();
  for (const watcher of [fetches, shareFetches, members, transactions, obstacles]) runtime.history.watch(watcher);
  runtime.history.onRecord((happening) => obstacles.note(happening));
  return {
    runtime,
    admin,
    logs: new LogReader(admin),
    appender: new Appender(admin),
    members,
    fetches,
    shareFetches,
    transactions,
    obstacles,
  };
}
