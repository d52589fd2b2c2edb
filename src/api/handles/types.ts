import type { MetadataLogRecord } from '../../kafka/protocol/metadata-records.js';
import type { WaitOptions } from '../../sim/waits/wait-options.js';
import type { ReplicaOptions, Segment } from './topics/segment-types.js';

/** Settings under Kafka's own keys. */
export type Config = Record<string, string | number | boolean>;

export interface TopicOptions {
  /** The brokers' `num.partitions` by default. */
  partitions?: number;
  /** A replication factor, or the broker ids of each partition with its preferred leader first. */
  replicas?: number | number[][];
  config?: Config;
}

/** Turns keys or values into bytes and back. It never sees `null`. Both ways may be async. */
export interface Codec<Decoded = unknown> {
  encode(value: unknown): Uint8Array | Promise<Uint8Array>;
  decode(bytes: Buffer): Decoded | Promise<Decoded>;
}

export interface Codecs<Key = unknown, Value = unknown> {
  key?: Codec<Key>;
  value?: Codec<Value>;
}

/** Text is written as UTF-8, bytes as they are, `null` as no bytes, and the rest as JSON. */
export type Payload = string | Uint8Array | object | number | boolean | null;

export interface NewRecord {
  key?: Payload;
  /** `null` makes a tombstone. */
  value: Payload;
  headers?: Record<string, string | Uint8Array>;
  /** By default the key decides. */
  partition?: number;
  /** The cluster's present by default. */
  timestamp?: number;
}

export interface KafkaRecord<Key = string, Value = string> {
  partition: number;
  offset: number;
  timestamp: number;
  /** UTF-8, or what the topic's codec decoded. */
  key: Key | null;
  /** UTF-8, or what the topic's codec decoded. */
  value: Value | null;
  /** A header that occurs more than once is a list. */
  headers: Record<string, string | string[]>;
  bytes: { key: Buffer | null; value: Buffer | null; headers: [string, Buffer | null][] };
}

export interface ReadOptions {
  /** `read_committed` by default. */
  isolation?: 'read_committed' | 'read_uncommitted';
}

export interface Topic<Key = string, Value = string> {
  readonly name: string;
  /** Writes as a Java producer would: murmur2, idempotence, acks=all, and the topic is created if need be. */
  append(records: NewRecord | NewRecord[]): Promise<void>;
  /** What a consumer would get from the start, by partition and then by offset. */
  records(options?: ReadOptions): Promise<KafkaRecord<Key, Value>[]>;
  partition(index: number): Partition<Key, Value>;
  /** Rolls the active segments and runs the cleaner now, whatever the dirty ratio. Only on the double. */
  compact(): Promise<void>;
  /** Resolves once no live broker knows the topic. */
  delete(): Promise<void>;
}

export interface PartitionDescription {
  leader: number | null;
  leaderEpoch: number;
  replicas: number[];
  isr: number[];
  /** This and the next two are the leader's, and -1 while no leader runs. */
  logStartOffset: number;
  lastStableOffset: number;
  highWatermark: number;
  /** By broker id, for each replica that runs. */
  logEndOffsets: Record<number, number>;
}

export interface Partition<Key = string, Value = string> {
  records: Topic<Key, Value>['records'];
  describe(): Promise<PartitionDescription>;
  /** One replica's segments, oldest first. The last is the active one, and may be empty. Only on the double. */
  segments(options?: ReplicaOptions): Promise<Segment[]>;
  /** Writes them as Kafka's own files into `<directory>/<topic>-<partition>`, and gives that path. Only on the double. */
  writeSegments(directory: string, options?: ReplicaOptions): Promise<string>;
  /** Makes a broker the preferred leader and elects it. By default, the next replica in sync. */
  moveLeader(to?: number): Promise<void>;
}

export interface GroupMember {
  id: string;
  clientId: string;
  subscription: string[];
  /** Partitions by topic. */
  assignment: Record<string, number[]>;
}

export interface GroupDescription {
  /** Kafka's name for it, such as `Stable`. A group that does not exist is `Dead`. */
  state: string;
  /** The member that assigns partitions, in a classic group. */
  leader?: string;
  members: GroupMember[];
}

/** Offsets by topic and partition. */
export type Offsets = Record<string, Record<number, number>>;

export interface Group {
  readonly id: string;
  describe(): Promise<GroupDescription>;
  /** Commits offsets for a group that has no members, creating it if need be. */
  setOffsets(offsets: Record<string, 'earliest' | 'latest' | Record<number, number>>): Promise<void>;
  offsets(): Promise<Offsets>;
  /** How many deliverable records of its topics lie past its offsets. Markers and aborted records do not count. */
  lag(): Promise<number>;
  /** Waits until the group is stable, no member is dead, and every assigned partition was fetched. */
  ready(options?: WaitOptions & { members?: number }): Promise<void>;
  /** Starts a rebalance. `ready` waits for its end. On the double, `leader` names the member to lead a classic group. */
  rebalance(options?: { leader?: string }): Promise<void>;
  /** Removes a member, as the end of its session would. */
  expire(memberId: string): Promise<void>;
  /** Moves the group's partition of `__consumer_offsets` to another leader. */
  moveCoordinator(to?: number): Promise<void>;
}

export interface Broker {
  readonly id: number;
  readonly address: string;
  /** A controlled shutdown: leadership is handed over first. */
  stop(): Promise<void>;
  /** As SIGKILL. With `loseUnflushed`, as a power cut. The others notice only when its session ends. */
  crash(options?: { loseUnflushed?: boolean }): Promise<void>;
  /** Starts it again after `stop` or `crash`, with the logs that it had. */
  restart(): Promise<void>;
  /** Cuts it off from both by default. Sockets stay open and silent. */
  isolate(from?: 'clients' | 'brokers'): Promise<void>;
  /** As a follower it gets no further record. Metadata still flows. */
  stallReplication(): Promise<void>;
  /** Undoes `isolate` and `stallReplication`. */
  heal(): Promise<void>;
}

/** The controller quorum. Without it partitions keep serving, while elections and changes to topics stop. */
export interface Controller {
  /** What it has decided, oldest first, as Kafka's records. It must be running. */
  metadataLog(): Promise<MetadataLogRecord[]>;
  stop(): Promise<void>;
  restart(): Promise<void>;
}

/** Kafka's gauges of the same names, summed over the cluster. */
export interface Metrics {
  UnderReplicatedPartitions: number;
  UnderMinIsrPartitionCount: number;
  OfflinePartitionsCount: number;
  ActiveControllerCount: number;
}
