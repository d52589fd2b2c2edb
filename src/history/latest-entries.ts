import type { ApiName } from '../kafka/protocol/apis.js';
import type { Dropped, Entry } from './entries.js';
import { weightOf } from './weight.js';

/** One fetch may bring thousands of batches, so a count alone would not bound memory. */
const BYTES_PER_ENTRY = 4096;
/** Dropped entries leave the array together, once they take up this much of the room. */
const SWEEP_AT = 0.125;

/** The entries of a history, of which only the latest are kept where there is a limit. */
export class LatestEntries {
  /** The APIs of which a request is among the dropped. */
  readonly incompleteApis = new Set<ApiName>();
  dropped: Dropped | undefined;
  private readonly entries: Entry[] = [];
  /** How much of the limit each entry takes up. Empty where there is none. */
  private readonly costs: number[] = [];
  private first = 0;
  private keptCost = 0;
  private unsweptCost = 0;

  constructor(
    readonly limit: number,
    private readonly onDrop: (entry: Entry) => void,
  ) {}

  get all(): readonly Entry[] {
    this.sweep();
    return this.entries;
  }

  get last(): Entry | undefined {
    return this.entries.at(-1);
  }

  add(entry: Entry): void {
    this.entries.push(entry);
    if (this.limit === Number.POSITIVE_INFINITY) return;
    const cost = Math.max(1, Math.ceil(weightOf(entry) / BYTES_PER_ENTRY));
    this.costs.push(cost);
    this.keptCost += cost;
    while (this.keptCost > this.limit && this.first < this.entries.length - 1) this.dropFirst();
    if (this.unsweptCost > this.limit * SWEEP_AT) this.sweep();
  }

  replaceLast(entry: Entry): void {
    this.entries[this.entries.length - 1] = entry;
  }

  private dropFirst(): void {
    const entry = this.entries[this.first];
    const cost = this.costs[this.first++] ?? 0;
    if (!entry) return;
    this.keptCost -= cost;
    this.unsweptCost += cost;
    const count = (this.dropped?.count ?? 0) + 1;
    this.dropped = { count, time: entry.time, serial: entry.serial, limit: this.limit };
    if (entry.kind === 'request') this.incompleteApis.add(entry.exchange.request.api);
    this.onDrop(entry);
  }

  private sweep(): void {
    if (this.first === 0) return;
    this.entries.splice(0, this.first);
    this.costs.splice(0, this.first);
    this.first = 0;
    this.unsweptCost = 0;
  }
}
