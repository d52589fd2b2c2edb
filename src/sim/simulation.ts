import type { Random } from '../base/random.js';
import type { History } from '../history/history.js';
import type { Chooser } from './events/event.js';
import type { ProcessHost } from './processes/process-host.js';
import { ProcessTable } from './processes/process-table.js';
import { Driver } from './time/driver.js';
import type { Release } from './time/holds.js';
import type { TimeSource } from './time/time-source.js';
import { ClusterWaits } from './waits/cluster-waits.js';
import { Progress } from './waits/progress.js';
import type { WaitContext } from './waits/wait-context.js';

const SETTLING_TURNS = 3;

/** What the simulator is handed by the cluster around it. */
export interface Surroundings
  extends Pick<
      ProcessHost,
      | 'idSeed'
      | 'tap'
      | 'planAccess'
      | 'passPoint'
      | 'fail'
      | 'isDoneWithRecords'
      | 'wasGivenRecords'
      | 'hasCommittedAll'
    >,
    Pick<WaitContext, 'isRealKafka' | 'hasCalls' | 'isHolding' | 'assertRunning' | 'describeActivity'> {
  readonly time: TimeSource;
  readonly random: Random;
  readonly chooser?: Chooser | undefined;
  createHistory(now: () => number): History;
  /** Whether a client that belongs to no process is connected. */
  hasPlainClients(): boolean;
  /** Something outside the cluster has talked with a simulated process. */
  onOutsideTraffic(): void;
  /** As `fail`, for an error in the cluster's own code. */
  failByBug(error: unknown): void;
}

export interface Simulation {
  readonly driver: Driver;
  readonly history: History;
  readonly progress: Progress;
  readonly processes: ProcessTable;
  readonly waits: ClusterWaits;
  /** The simulated processes that have talked to something outside the cluster. */
  readonly outsideTalkers: ReadonlySet<string>;
}

/** One clock, with the processes that live by it and the waits that move it. It knows nothing of brokers. */
export function createSimulation(around: Surroundings): Simulation {
  const { random, idSeed, planAccess, passPoint, fail, failByBug, isDoneWithRecords, wasGivenRecords } = around;
  const hasRealTimeClients = () => processes.hasRealTimeProcesses || around.hasPlainClients();
  const workload = {
    fail,
    failByBug,
    reap: () => processes.reap(),
    hasChildOnClock: () => processes.hasChildOnClock,
    hasActiveRealTimeClient: () => hasRealTimeClients() && progress.isRealTimeClientActive,
  };
  const driver: Driver = new Driver(around.time, workload, around.chooser);
  const { clock, holds, act, wake } = driver;
  const history = around.createHistory(() => clock.now());
  const progress: Progress = new Progress(history, () => clock.now(), driver.stopwatch);
  const waits = new ClusterWaits({
    ...around,
    driver,
    progress,
    hasRealTimeClients,
    hasRealTimeProcesses: () => processes.hasRealTimeProcesses,
    mayBeWoken: () => processes.mayBeWoken,
    hasProcesses: () => processes.hasAny,
    isServing: () => processes.isServing,
  });
  const holdForTurns = turnHolder(driver);
  const outsideTalkers = new Set<string>();
  const processes: ProcessTable = new ProcessTable({
    ...{
      clock,
      holds,
      waits,
      random,
      idSeed,
      tap: around.tap,
      planAccess,
      passPoint,
      act,
      wake,
      fail,
      isDoneWithRecords,
      wasGivenRecords,
    },
    hasCommittedAll: around.hasCommittedAll,
    movesOwnTime: around.time.alarm === undefined,
    lastChangeAt: () => progress.lastChange.time,
    turns: () => driver.turns,
    demandedMs: () => driver.demands.advancesTo - clock.now(),
    record(happening) {
      clock.version++;
      wake();
      history.record(happening);
    },
    noteOutsideTraffic(process, repeats) {
      if (!repeats) outsideTalkers.add(process);
      around.onOutsideTraffic();
      driver.steps++;
      holdForTurns(process);
    },
  });
  return { driver, history, progress, processes, waits, outsideTalkers };
}

/** Node finishes what a socket's event began in later phases of its loop, such as a close or a write of HTTP/2. */
function turnHolder(driver: Driver): (process: string) => void {
  let release: Release | undefined;
  return (process) => {
    const until = driver.turns + SETTLING_TURNS;
    const isActive = () => driver.turns < until;
    release?.();
    release = driver.holds.acquire({ owner: { name: process }, kind: 'work', name: 'the event loop', isActive });
  };
}
