import { types } from 'node:util';
import { checkChoice, checkInteger, checkKeys, invalid } from '../api/handles/arguments.js';
import type { KafkaOptions } from '../api/kafka.js';
import { OPTION_KEYS } from '../api/settings.js';
import type { Expectation } from './effects/differences.js';
import type { Candidate } from './points/candidates.js';
import { DEFAULT_FAULTS, type ExploreOptions, FAULT_KINDS, type FaultFilter, type FaultKind } from './types.js';

const OWN_KEYS = 'faults depth maxRuns all expect ignore only skip accept shard workers replay signal'.split(' ');
const UNDISTURBED_RUNS = 2;
const DEFAULT_MAX_RUNS = 1000;

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

/** `ExploreOptions`, checked and with their defaults. */
export interface Settings {
  readonly kinds: readonly FaultKind[];
  readonly depth: number;
  readonly maxRuns: number;
  /** False where the user has chosen how much to leave out. */
  readonly hasDefaultBudget: boolean;
  readonly all: boolean;
  readonly expectation: Expectation | undefined;
  /** Absent where neither `only` nor `skip` is given. */
  readonly isWanted: ((candidate: Candidate) => boolean) | undefined;
  readonly accept: readonly (string | RegExp)[];
  readonly shard: Shard | undefined;
  readonly workers: number | undefined;
  readonly replay: string | undefined;
  readonly signal: AbortSignal | undefined;
  readonly cluster: KafkaOptions;
}

export function readOptions(options: ExploreOptions): Settings {
  checkKeys('options', options, [...OWN_KEYS, ...OPTION_KEYS]);
  const { faults = [...DEFAULT_FAULTS], depth = 1, maxRuns, all = false, only, skip, accept = [], ...rest } = options;
  const { expect, ignore, shard, workers, replay, signal, ...cluster } = rest;
  if (!Array.isArray(faults) || faults.length === 0)
    throw invalid('faults', "a list such as ['crash', 'pause']", faults);
  for (const kind of faults) checkChoice('faults', kind, FAULT_KINDS);
  checkInteger('depth', depth, 1);
  if (maxRuns !== undefined) checkInteger('maxRuns', maxRuns, UNDISTURBED_RUNS + 1);
  if (workers !== undefined) checkInteger('workers', workers, 1);
  checkChoice('all', all, [true, false]);
  if (!Array.isArray(accept) || !accept.every(isPattern))
    throw invalid('accept', 'a list of the ids of findings, or of parts of their summaries', accept);
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw invalid('signal', 'an AbortSignal', signal);
  const [isChosen, isSkipped] = [readFilters('only', only), readFilters('skip', skip)];
  return {
    ...{ depth, all, accept, workers, replay, signal, cluster },
    expectation: readExpectation(expect, ignore),
    kinds: [...new Set(faults)],
    maxRuns: maxRuns ?? DEFAULT_MAX_RUNS,
    hasDefaultBudget: maxRuns === undefined,
    isWanted: (isChosen ?? isSkipped) && ((candidate) => (isChosen?.(candidate) ?? true) && !isSkipped?.(candidate)),
    shard: shard === undefined ? undefined : readShard(shard),
  };
}

export function matches(text: string, pattern: string | RegExp): boolean {
  return typeof pattern === 'string' ? text.includes(pattern) : text.search(pattern) >= 0;
}

function isPattern(value: unknown): boolean {
  return (typeof value === 'string' && value !== '') || types.isRegExp(value);
}

function readExpectation(expect: ExploreOptions['expect'], ignore: unknown): Expectation | undefined {
  if (expect === undefined && ignore === undefined) return undefined;
  checkChoice('expect', expect, ['exactly-once', 'at-least-once']);
  const ignored = ignore ?? [];
  if (!Array.isArray(ignored) || !ignored.every(isPattern))
    throw invalid('ignore', "a list such as ['audit', 'outbox.attempts']", ignore);
  return { allowsRepeats: expect === 'at-least-once', ignored };
}

function readFilters(option: string, given: FaultFilter | FaultFilter[] | undefined) {
  if (given === undefined) return undefined;
  const filters = [given].flat().map((filter) => {
    checkKeys(option, filter, ['process', 'kind', 'operation']);
    if (Object.values(filter).every((value) => value === undefined))
      throw invalid(option, 'at least one of process, kind and operation', filter);
    const listOf = <T>(value: T | T[] | undefined) => (value === undefined ? undefined : ([value].flat() as T[]));
    const [processes, kinds, operations] = [listOf(filter.process), listOf(filter.kind), listOf(filter.operation)];
    for (const kind of kinds ?? []) checkChoice(`${option}.kind`, kind, FAULT_KINDS);
    if (processes?.some((name) => typeof name !== 'string'))
      throw invalid(`${option}.process`, "a process's name", filter.process);
    if (operations?.some((pattern) => !isPattern(pattern)))
      throw invalid(`${option}.operation`, 'text or a RegExp', filter.operation);
    return ({ fault, point }: Candidate) =>
      (processes?.includes(fault.process) ?? true) &&
      (kinds?.includes(fault.kind) ?? true) &&
      (operations?.some((pattern) => matches(point.step.label, pattern)) ?? true);
  });
  return (candidate: Candidate) => filters.some((filter) => filter(candidate));
}

function readShard(text: unknown): Shard {
  const [index = 0, count = 0] = /^\s*(\d{1,6})\s*\/\s*(\d{1,6})\s*$/.exec(String(text))?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw invalid('shard', "a share from '1/8' to '8/8', or of another count", text);
  return { index, count };
}
