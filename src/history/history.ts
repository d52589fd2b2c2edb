import { inspect } from 'node:util';
import { InvalidOptionError } from '../base/errors.js';
import type { Event, Happening } from '../base/events/events.js';
import type { ApiName, Request, Response } from '../kafka/protocol/apis.js';
import { incompleteHistory } from './dropped.js';
import type { Recording } from './entries.js';
import { htmlTimeline } from './html/page.js';
import { LatestEntries } from './latest-entries.js';
import { Recorder } from './recorder.js';
import { foldTimeline } from './timeline/fold.js';
import { textTail, textTimeline } from './timeline/text.js';
import { toEvent } from './to-events.js';
import { TopicDirectory } from './topic-directory.js';
import type { Link, TrafficObserver, Watcher } from './traffic.js';

const OWN_CHANGES = new Set<ApiName>(['Produce', 'OffsetCommit', 'DeleteTopics']);

/** Everything that happened on one cluster or, given a limit, the latest of it. */
export class History {
  /** For the network to call. */
  readonly traffic: Required<TrafficObserver>;
  readonly recording: Recording;
  readonly isLimited: boolean;
  private readonly entries: LatestEntries;
  private readonly recorder: Recorder;
  private readonly observers: Watcher[];
  private readonly listeners: ((happening: Happening) => void)[] = [];
  private readonly topics = new TopicDirectory();

  constructor(now: () => number, limit = Number.POSITIVE_INFINITY) {
    const entries = new LatestEntries(limit, (entry) => {
      if (entry.kind === 'happening') this.topics.dropped(entry.happening);
    });
    this.isLimited = limit !== Number.POSITIVE_INFINITY;
    this.entries = entries;
    this.recorder = new Recorder(now, entries);
    this.recording = {
      startTime: now(),
      get entries() {
        return entries.all;
      },
      get dropped() {
        return entries.dropped;
      },
      topicName: (id) => this.topicName(id),
      now,
    };
    this.observers = [this.recorder];
    this.traffic = {
      opened: (link) => {
        for (const observer of this.observers) observer.opened?.(link);
      },
      requested: (link, request) => {
        for (const observer of this.observers) observer.requested?.(link, request);
      },
      applied: (link, request, response) => {
        if (response) this.learnTopics(response);
        for (const observer of this.observers) observer.applied?.(link, request, response);
      },
      responded: (link, request, response) => {
        for (const observer of this.observers) observer.responded?.(link, request, response);
      },
      closed: (link, by, reason) => {
        for (const observer of this.observers) observer.closed?.(link, by, reason);
      },
    };
  }

  watch(observer: Watcher): void {
    this.observers.push(observer);
  }

  record(happening: Happening): void {
    this.recorder.add(happening);
    for (const listener of this.listeners) listener(happening);
    if (!this.isLimited) return;
    this.topics.recorded(happening);
    for (const observer of this.observers) observer.prune?.(happening);
  }

  /** Takes any call of the harness's own, and keeps those that timelines and anomaly checks must know of. */
  recordOwnCall(request: Request, response: Response): void {
    this.learnTopics(response);
    if (OWN_CHANGES.has(request.api)) this.recorder.addOwnCall(request, response);
  }

  /** Hears what is given to `record`. For traffic there is `watch`. */
  onRecord(listener: (happening: Happening) => void): void {
    this.listeners.push(listener);
  }

  topicName(id: string): string | undefined {
    return this.topics.nameOf(id);
  }

  learnTopic(id: string, name: string): void {
    this.topics.learn(id, name);
  }

  /** In order of arrival. Of a large record batch only the start is left. Throws if any was dropped. */
  requests<A extends ApiName>(api: A): { link: Link; request: Request<A> }[] {
    const { dropped, incompleteApis } = this.entries;
    if (dropped && incompleteApis.has(api)) throw incompleteHistory(`every ${api} request`, dropped);
    return this.recording.entries.flatMap((entry) =>
      entry.kind === 'request' && entry.exchange.request.api === api
        ? [{ link: entry.exchange.link, request: entry.exchange.request as Request<A> }]
        : [],
    );
  }

  /** For `events`, to get only what happens from now on. */
  get cursor(): number {
    return this.recorder.serial;
  }

  /** Where some of those that were asked for are gone, the first says so. */
  events(since = 0): Event[] {
    const { entries, dropped, topicName } = this.recording;
    const events = entries.flatMap((entry) =>
      entry.kind === 'own-call' || entry.serial <= since ? [] : toEvent(entry, topicName),
    );
    if (!dropped || dropped.serial <= since) return events;
    return [{ time: dropped.time, type: 'dropped', count: dropped.count }, ...events];
  }

  /** The last things that mattered, for a failure's message. */
  tail(): string {
    return textTail(foldTimeline(this.recording));
  }

  timeline(format: 'text' | 'html' = 'text'): string {
    if (format === 'html') return htmlTimeline(this.recording);
    if (format !== 'text')
      throw new InvalidOptionError('format', `expected 'text' or 'html', but got ${inspect(format)}`);
    return textTimeline(foldTimeline(this.recording));
  }

  private learnTopics(response: Response): void {
    if (response.api !== 'Metadata' && response.api !== 'CreateTopics') return;
    for (const { topicId, name } of response.body.topics) if (name) this.learnTopic(topicId, name);
  }
}
