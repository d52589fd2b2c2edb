import type { Clock } from '../../../base/clock.js';
import type { RequestBody } from '../../protocol/apis.js';
import { crc32c } from '../../protocol/crc32c.js';
import { Errors } from '../../protocol/error-codes.js';
import type { Uuid } from '../../protocol/tables.js';
import type { BrokerConfig } from './broker-config.js';
import { type ClientTraits, DEFAULT_PUSH_INTERVAL_MS, subscribesTo } from './client-metrics.js';
import type { Settings } from './setting.js';
import { splitList } from './values.js';

const ALL_METRICS = '*';
const LAST_COMPRESSION_TYPE = 4;
const MIN_MEMORY_MS = 60_000;
/** After these, a client may ask for its subscription again at once. */
const STALE_SUBSCRIPTION: readonly number[] = [Errors.UNKNOWN_SUBSCRIPTION_ID, Errors.UNSUPPORTED_COMPRESSION_TYPE];

/** All the subscriptions that match one client, taken together. */
export interface Subscription {
  readonly subscriptionId: number;
  readonly requestedMetrics: readonly string[];
  readonly pushIntervalMs: number;
}

interface Instance {
  readonly subscription: Subscription;
  readonly traits: ClientTraits;
  /** Every subscription in the cluster, as they were when this began. */
  readonly basis: string;
  askedAt: number;
  pushedAt: number;
  /** Whether it has asked since it last pushed. Its first push may then come early. */
  hasJustAsked: boolean;
  hasTerminated: boolean;
  lastError: number;
  forgetAt: number;
}

interface Host {
  readonly clock: Clock;
  readonly config: BrokerConfig;
  readonly metadata: { readonly clientMetrics: ReadonlyMap<string, Settings> };
}

/** A broker's side of client telemetry where no reporter is installed: it paces the clients, and drops their metrics. */
export class Telemetry {
  private readonly instances = new Map<Uuid, Instance>();

  constructor(private readonly host: Host) {}

  /** Gives an error code where the client asks too soon. */
  subscribe(id: Uuid, traits: ClientTraits): Subscription | number {
    const instance = this.instance(id, traits);
    const now = this.host.clock.now();
    if (now - Math.max(instance.askedAt, instance.pushedAt) >= instance.subscription.pushIntervalMs) {
      instance.askedAt = now;
      instance.hasJustAsked = true;
    } else if (!STALE_SUBSCRIPTION.includes(instance.lastError)) return Errors.THROTTLING_QUOTA_EXCEEDED;
    instance.lastError = Errors.NONE;
    return instance.subscription;
  }

  push(request: RequestBody<'PushTelemetry'>, traits: ClientTraits): number {
    const instance = this.instance(request.clientInstanceId, traits);
    instance.lastError = this.admit(instance, request);
    instance.hasTerminated = request.terminating;
    return instance.lastError;
  }

  private admit(instance: Instance, request: RequestBody<'PushTelemetry'>): number {
    const { clock, config } = this.host;
    const { subscriptionId, pushIntervalMs } = instance.subscription;
    if (instance.hasTerminated) return Errors.INVALID_REQUEST;
    if (instance.hasJustAsked || clock.now() - instance.pushedAt >= pushIntervalMs) {
      instance.pushedAt = clock.now();
      instance.hasJustAsked = false;
    } else if (!request.terminating) return Errors.THROTTLING_QUOTA_EXCEEDED;
    if (request.subscriptionId !== subscriptionId) return Errors.UNKNOWN_SUBSCRIPTION_ID;
    if (request.compressionType < 0 || request.compressionType > LAST_COMPRESSION_TYPE) {
      return Errors.UNSUPPORTED_COMPRESSION_TYPE;
    }
    return request.metrics.length > config.get('telemetry.max.bytes') ? Errors.TELEMETRY_TOO_LARGE : Errors.NONE;
  }

  /** A client starts afresh when any subscription changes, or after a long silence. */
  private instance(id: Uuid, traits: ClientTraits): Instance {
    const now = this.host.clock.now();
    for (const [other, { forgetAt }] of this.instances) if (forgetAt <= now) this.instances.delete(other);
    const known = this.instances.get(id);
    const basis = JSON.stringify([...this.host.metadata.clientMetrics]);
    const ownTraits = known?.traits ?? traits;
    const instance =
      known?.basis === basis
        ? known
        : { ...NEW_INSTANCE, basis, traits: ownTraits, subscription: this.subscriptionOf(id, ownTraits) };
    instance.forgetAt = now + Math.max(MIN_MEMORY_MS, 3 * instance.subscription.pushIntervalMs);
    this.instances.set(id, instance);
    return instance;
  }

  private subscriptionOf(id: Uuid, traits: ClientTraits): Subscription {
    const client = { ...traits, client_instance_id: id };
    const matching = [...this.host.metadata.clientMetrics.values()].filter((one) => subscribesTo(one, client));
    const metrics = new Set(matching.flatMap((one) => splitList(one.metrics ?? '')));
    const requestedMetrics = metrics.has(ALL_METRICS) ? [ALL_METRICS] : [...metrics];
    const intervals = matching.map((one) => Number(one['interval.ms'] ?? DEFAULT_PUSH_INTERVAL_MS));
    const pushIntervalMs = Math.min(DEFAULT_PUSH_INTERVAL_MS, ...intervals);
    const subscriptionId = crc32c(Buffer.from(JSON.stringify([id, requestedMetrics, pushIntervalMs])));
    return { subscriptionId, requestedMetrics, pushIntervalMs };
  }
}

const NEW_INSTANCE = {
  askedAt: Number.NEGATIVE_INFINITY,
  pushedAt: Number.NEGATIVE_INFINITY,
  hasJustAsked: false,
  hasTerminated: false,
  lastError: Errors.NONE as number,
  forgetAt: 0,
};
