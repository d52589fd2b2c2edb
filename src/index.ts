export type { AclOption } from './api/acl-option.js';
export type { Segment, SegmentBatch } from './api/handles/topics/segment-types.js';
export type {
  Broker,
  Codec,
  Codecs,
  Config,
  Controller,
  Group,
  GroupDescription,
  KafkaRecord,
  Metrics,
  NewRecord,
  Offsets,
  Partition,
  PartitionDescription,
  Payload,
  Topic,
  TopicOptions,
} from './api/handles/types.js';
export type { Kafka, KafkaOptions } from './api/kafka.js';
export type { ListenerOptions, OAuthOptions, SecurityOptions, TlsOptions } from './api/security/security-options.js';
export { startKafka } from './api/start-kafka.js';
export { withKafka } from './api/with-kafka.js';
export type { Duration } from './base/duration.js';
export { InvalidOptionError, KafkaDoubleError, UnsupportedOnTargetError, WaitTimeoutError } from './base/errors.js';
export type { CallEvent, CallProtocol } from './base/events/call-events.js';
export type { Event } from './base/events/events.js';
export { explore } from './explore/explore.js';
export { ExplorationError } from './explore/findings/exploration-error.js';
export type {
  EffectsReport,
  ExploreOptions,
  Failure,
  FaultFilter,
  FaultKind,
  Finding,
  Report,
} from './explore/types.js';
export { DEFAULT_FAULTS } from './explore/types.js';
export type { SeenCalls } from './intercept/calls/call.js';
export type { CallFault, CallMatch, CallRule } from './intercept/calls/types.js';
export type {
  RegisterOptions,
  RegistryFault,
  RegistryMatch,
  RegistryRule,
  SchemaRegistry,
  SchemaRegistryOptions,
} from './intercept/registry/types.js';
export type {
  ApiSelector,
  Fault,
  Interruption,
  Match,
  PointMatch,
  Rule,
  SeenRequest,
  StepMatch,
  StepName,
} from './intercept/rules/types.js';
export type { ApiName } from './kafka/protocol/apis.js';
export type { ErrorName } from './kafka/protocol/error-codes.js';
export type { MetadataLogRecord } from './kafka/protocol/metadata-records.js';
export type { SchemaCodecOptions } from './registry/codec.js';
export type { RegistryOperation, RegistryRequest } from './registry/rest/request.js';
export type { Postgres, PostgresOptions, Redis, RedisOptions } from './servers/types.js';
export type { ClientOptions, ClientSettings } from './sim/processes/client-settings.js';
export { crashPoint } from './sim/processes/crash-point.js';
export type { App, AppContext, Process, RunOptions, SpawnOptions } from './sim/processes/types.js';
export type { FakeClock } from './sim/time/time-source.js';
export type { WaitOptions } from './sim/waits/wait-options.js';
