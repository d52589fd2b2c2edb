import type { Link, TrafficObserver } from '../../../history/traffic.js';
import type { Request } from '../../../kafka/protocol/apis.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Context } from '../context.js';
import { skipTransient, unlessTimeout } from '../errors.js';
import { findGroup, type GroupState } from '../groups/group-state.js';
import { findTopic, partitionName } from '../topics/metadata.js';
import { type Backlog, findBacklogs } from './backlog.js';
import { PendingTimers } from './pending-work.js';

/** A partition that was last asked for longer ago than this is not being fetched. */
const FETCH_AGE_MS = 30_000;
const GROUP_KEY = 0;

/** Why a running process's consumer is not at work. */
export interface Stall {
  readonly process: string;
  readonly group: string;
  /**
   * - `unstarted`: it has never read its input, nor looked for a group.
   * - `stopped`: it is not in its group, and has no record in hand.
   * - `hung`: it has records in hand, and has fallen silent.
   * - `retrying`: it is given the same record again and again.
   * - `paused`: it is in its group, and does not fetch what it owns.
   */
  readonly kind: 'unstarted' | 'stopped' | 'hung' | 'retrying' | 'paused';
  /** Completes a sentence that starts with the process's name. */
  readonly description: string;
}

/** Tells whether the consumers of processes are at work. It must see their traffic from the start. */
export class Liveness implements TrafficObserver {
  /** By process: the groups that its latest start has looked for. */
  private readonly wanted = new Map<string, Set<string>>();
  /** By process: those that any start has joined. */
  private readonly joined = new Map<string, Set<string>>();
  /** By each fetch's number. */
  private readonly fetchTimes: number[] = [];

  constructor(private readonly context: Context) {
    const { history } = context.runtime;
    history.watch(this);
    history.onRecord((happening) => {
      if (happening.type === 'process' && happening.change === 'started') this.wanted.set(happening.process, new Set());
    });
  }

  requested({ process, isOpen }: Link, { api, body }: Request): void {
    if (api === 'Fetch') this.fetchTimes[this.context.fetches.count] = this.context.runtime.now();
    if (process === undefined || !isOpen) return;
    const isLookup = api === 'FindCoordinator' && body.keyType === GROUP_KEY;
    for (const group of isLookup ? [body.key, ...body.coordinatorKeys] : [])
      if (group) this.wanted.get(process)?.add(group);
    if (api !== 'JoinGroup' && api !== 'ConsumerGroupHeartbeat') return;
    this.wanted.get(process)?.add(body.groupId);
    this.joined.set(process, (this.joined.get(process) ?? new Set<string>()).add(body.groupId));
  }

  /** The consumers that have subscribed to nothing. */
  get unsubscribed(): Pick<Stall, 'process' | 'group'>[] {
    return [...this.joined].flatMap(([process, groups]) =>
      [...groups].filter((group) => this.context.members.readsNothing(group)).map((group) => ({ process, group })),
    );
  }

  /** Waits until no stall that `counts` is left, or something disturbs the run. Gives those that outlast the wait. */
  async await(counts: (stall: Stall) => boolean, options: WaitOptions & { awaitsTimers?: boolean }): Promise<Stall[]> {
    const { runtime } = this.context;
    const { count } = runtime.disturbances;
    // Input may keep coming, so a consumer has to get past only what is there now.
    const targets = new Map((await findBacklogs(this.context)).map(({ key, lastOffset }) => [key, lastOffset]));
    const isBehind = ({ key, offset }: Backlog) => offset <= (targets.get(key) ?? Number.NEGATIVE_INFINITY);
    let stalls: Stall[] = [];
    const check = async () => {
      stalls = runtime.disturbances.count === count ? (await this.stalls(isBehind)).filter(counts) : [];
      return stalls.length === 0;
    };
    const { awaitsTimers, ...limits } = options;
    const condition = { description: 'the consumers to be at work', check, readsClusterOnly: true, isPatient: true };
    const wait = () => runtime.waits.until(condition, limits).catch(unlessTimeout);
    if ((await wait()) || !awaitsTimers) return stalls;
    // One of them may be what resumes it.
    await new PendingTimers(runtime, {}).run();
    await wait();
    return stalls;
  }

  /** As things stand. Nobody is blamed whom the test itself keeps back. */
  async stalls(isBehind = (_backlog: Backlog) => true): Promise<Stall[]> {
    const { runtime, obstacles } = this.context;
    if (runtime.isHolding() || obstacles.isClusterImpaired) return [];
    const backlogs = (await findBacklogs(this.context)).filter(
      (backlog) => backlog.offset >= 0 && backlog.state !== 'uncommitted' && isBehind(backlog),
    );
    const stalls: Stall[] = [];
    for (const process of runtime.runningProcesses().filter((name) => !obstacles.wasHit(name))) {
      const wanted = this.wanted.get(process);
      for (const group of (wanted?.size ? wanted : this.joined.get(process)) ?? []) {
        const own = backlogs.find((backlog) => backlog.reader.name === process && backlog.group === group);
        const stall = await this.stallOf(process, group, own).catch(skipTransient);
        if (stall) stalls.push({ process, group, ...stall });
      }
    }
    return stalls;
  }

  private async stallOf(process: string, id: string, backlog: Backlog | undefined) {
    const stall = (kind: Stall['kind'], description: string) => ({ kind, description });
    if (backlog?.state === 'retrying' || backlog?.state === 'hung') return stall(backlog.state, backlog.description);
    const group = await findGroup(this.context, id);
    const members = (group?.members ?? []).flatMap((member) => {
      const link = this.context.members.member(id, member.id)?.link;
      return link?.isOpen && link.process === process ? [{ ...member, link }] : [];
    });
    if (!group || members.length === 0) return stall('stopped', `is not in the group "${id}"`);
    if (group.state !== 'Stable') return stall('hung', `is in the group "${id}", which stays ${group.state}`);
    for (const member of group.isShare ? [] : members) {
      const idle = await this.firstUnfetched(member);
      if (idle) return stall('paused', `does not fetch ${idle}, which it owns in the group "${id}"`);
    }
    return backlog && stall('retrying', backlog.description);
  }

  private async firstUnfetched({ link, assignment }: GroupState['members'][number] & { link: Link }) {
    const { admin, fetches, runtime } = this.context;
    const isRecent = (number: number) => runtime.now() - Number(this.fetchTimes[number]) < FETCH_AGE_MS;
    for (const [name, indexes] of Object.entries(assignment)) {
      const topic = await findTopic(admin, name);
      const index = topic && indexes.find((one) => !fetches.lastFetches(link, topic, one).some(isRecent));
      if (index !== undefined) return partitionName({ topic: name, index });
    }
    return undefined;
  }
}
