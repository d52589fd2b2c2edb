import type { Runtime } from '../api/runtime.js';
import { nameOf } from '../history/parts.js';
import type { Link, TrafficObserver } from '../history/traffic.js';
import type { Request, RequestBody, Response, ResponseBody } from '../kafka/protocol/apis.js';
import { Errors } from '../kafka/protocol/error-codes.js';
import type { Run, RunRequest } from './run.js';
import type { Runner } from './search.js';

/** What ListOffsets is asked for, to get the end of a log. */
const LATEST = -1;
const MISSING: readonly number[] = [Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.LEADER_NOT_AVAILABLE];
/** An app that makes up new names at each start would never be done. */
const MOST_ROUNDS = 20;
/** A larger replication factor is rather a mistake. */
const MOST_REPLICAS = 9;

/** What a deployed app finds in its cluster, and a new cluster lacks. */
export interface Prerequisites {
  readonly topics: readonly string[];
  /** As many as the replication factor of a topic that it creates. */
  readonly brokers?: number | undefined;
  /** Each group would start at the end of that topic, past its input. So it gets committed offsets at the start. */
  readonly offsets: readonly { readonly group: string; readonly topic: string }[];
}

/** Notes what the processes of one run have missed. */
export class PrerequisiteWatcher implements TrafficObserver {
  private readonly missing = new Set<string>();
  /** Those that a process came to use all the same, or creates itself. */
  private readonly handled = new Set<string>();
  private readonly askedForEnd = new Set<string>();
  private readonly joined = new Set<string>();
  private readonly uncommitted = new Map<string, Prerequisites['offsets'][number]>();
  private brokers: number | undefined;

  constructor(private readonly runtime: Pick<Runtime, 'history' | 'readers'>) {
    runtime.history.watch(this);
  }

  get lacking(): Prerequisites {
    const { inputs } = this.runtime.readers;
    return {
      brokers: this.brokers,
      topics: [...this.missing].filter((topic) => !this.handled.has(topic)),
      offsets: [...this.uncommitted.values()].filter(
        ({ group, topic }) => inputs.has(topic) && this.askedForEnd.has(topic) && this.joined.has(group),
      ),
    };
  }

  applied({ process }: Link, request: Request, response: Response | undefined): void {
    if (process === undefined) return;
    const named = (topic: Parameters<typeof nameOf>[0]) => nameOf(topic, (id) => this.runtime.history.topicName(id));
    const { api, body } = request;
    if (api === 'Fetch' || api === 'CreateTopics') for (const topic of body.topics) this.handled.add(named(topic));
    if (api === 'CreateTopics' && response?.api === 'CreateTopics') this.noteRefusals(body, response.body);
    if (api === 'Produce') for (const topic of body.topicData) this.handled.add(named(topic));
    if (api === 'JoinGroup' || api === 'ConsumerGroupHeartbeat') this.joined.add(body.groupId);
    for (const { name, partitions } of api === 'ListOffsets' ? body.topics : [])
      if (partitions.some(({ timestamp }) => timestamp === LATEST)) this.askedForEnd.add(name);
    for (const { name, errorCode } of response?.api === 'Metadata' ? response.body.topics : [])
      if (name && MISSING.includes(errorCode)) this.missing.add(name);
    if (api !== 'OffsetFetch' || response?.api !== 'OffsetFetch') return;
    for (const { groupId: group, topics } of [{ ...response.body, groupId: body.groupId }, ...response.body.groups]) {
      for (const topic of topics) {
        if (topic.partitions.some(({ committedOffset }) => committedOffset < 0))
          this.uncommitted.set(`${named(topic)} ${group}`, { group, topic: named(topic) });
      }
    }
  }

  private noteRefusals(asked: RequestBody<'CreateTopics'>, answer: ResponseBody<'CreateTopics'>): void {
    const refused = answer.topics.filter(({ errorCode }) => errorCode === Errors.INVALID_REPLICATION_FACTOR);
    for (const { name, replicationFactor } of asked.topics) {
      if (replicationFactor > 1 && replicationFactor <= MOST_REPLICAS && refused.some((one) => one.name === name))
        this.brokers = Math.max(this.brokers ?? 0, replicationFactor);
    }
  }
}

/** Repeats its first run until that lacks nothing new, and gives every run what it has learnt. */
export function withPrerequisites(runner: Runner): Runner {
  let prerequisites: Prerequisites | undefined;
  const learn = async (request: RunRequest): Promise<Run> => {
    let known: Prerequisites = { topics: [], offsets: [] };
    for (let round = 1; ; round++) {
      const run = await runner.run({ ...request, prerequisites: known, findsPrerequisites: true });
      const brokers = run.lacking?.brokers ?? 0;
      // An app that gets by without them keeps the cluster that it was given.
      const givesUp = run.failure !== undefined || run.observation?.hasWritten === false;
      if (givesUp && brokers > (known.brokers ?? 0) && round < MOST_ROUNDS) {
        known = { ...known, brokers };
        continue;
      }
      const topics = run.lacking?.topics.filter((topic) => !known.topics.includes(topic)) ?? [];
      // Once its topics are there, every group has shown itself. One that lacks offsets again has a new name each time.
      const offsets = topics.length + known.offsets.length === 0 ? (run.lacking?.offsets ?? []) : [];
      prerequisites = known;
      if (topics.length + offsets.length === 0 || round === MOST_ROUNDS) return run;
      known = { ...known, topics: [...known.topics, ...topics], offsets: [...known.offsets, ...offsets] };
    }
  };
  return {
    get window() {
      return runner.window;
    },
    run: (request) => (prerequisites ? runner.run({ ...request, prerequisites }) : learn(request)),
    widen: (undisturbed, request) => runner.widen?.(undisturbed, { ...request, prerequisites }),
  };
}
