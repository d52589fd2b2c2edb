import type { Happening } from '../../base/events/events.js';
import { countRecords } from '../../history/batches.js';
import type { Link } from '../../history/traffic.js';
import type { Request, Response } from '../../kafka/protocol/apis.js';
import type { Moment } from './moment.js';
import { Pace } from './pace.js';

/** The pace of each process, across its starts. */
export class Paces {
  private readonly byProcess = new Map<string, Pace>();
  /** The processes that live in real time, each with a connection of its latest start. */
  private readonly inRealTime = new Map<Pace, Link>();

  constructor(readonly now: () => Moment) {}

  /** Whether a process that lives in real time may be working on a record. */
  get isAnyAtWork(): boolean {
    for (const [pace, { owner }] of this.inRealTime)
      if (owner.presence === 'connected' && this.now().realTime < pace.isAtWorkUntil) return true;
    return false;
  }

  of(process: string): Pace {
    const pace = this.byProcess.get(process) ?? new Pace();
    this.byProcess.set(process, pace);
    return pace;
  }

  requested(link: Link, { api }: Request): void {
    if (link.process === undefined || !link.isOpen) return;
    const pace = this.of(link.process);
    if (api === 'Fetch') pace.fetched();
    if (link.owner.presence === 'connected') this.inRealTime.set(pace, link);
  }

  /** For an exchange that was not routine. */
  acted(link: Link, { api, body }: Request, response: Response | undefined): void {
    if (link.process === undefined || !link.isOpen) return;
    const pace = this.of(link.process);
    if (api === 'OffsetCommit' || api === 'TxnOffsetCommit') pace.committed(this.now());
    else if (api === 'SyncGroup' || api === 'ConsumerGroupHeartbeat' || api === 'StreamsGroupHeartbeat')
      pace.joined(this.now());
    else if (api === 'Produce')
      pace.wrote(countIn(body.topicData.flatMap(({ partitionData }) => partitionData)), this.now());
    else if (response?.api === 'Fetch') {
      const count = countIn(response.body.responses.flatMap(({ partitions }) => partitions));
      if (count > 0) pace.wasGiven(count, this.now());
    }
  }

  note(happening: Happening): void {
    if (happening.type === 'process' && happening.change === 'started') this.of(happening.process).started();
    else if (happening.type === 'call' && happening.change === 'applied' && happening.writes && !happening.idle)
      this.of(happening.process).wrote(1, this.now());
  }
}

function countIn(partitions: readonly { readonly records: readonly Buffer[] | null }[]): number {
  return partitions.reduce((sum, { records }) => sum + countRecords(records ?? []), 0);
}
