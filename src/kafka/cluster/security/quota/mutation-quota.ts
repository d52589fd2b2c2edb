import type { Controller } from '../../controller/controller.js';
import { Refusal } from '../../controller/refusal.js';
import type { CreatedTopic, NewTopic } from '../../controller/topic-control.js';
import type { Caller } from '../../environment.js';
import { limitFor } from './limits.js';
import { type Meter, Meters, type Throttle } from './meters.js';

const MAX_INT32 = 2 ** 31 - 1;
const EXCEEDED = new Refusal('THROTTLING_QUOTA_EXCEEDED', 'The controller_mutation_rate of this client is used up.');

/** A token bucket that may go into debt. */
interface Bucket {
  tokens: number;
  filledAt: number | undefined;
}

const meters = new Meters<Bucket>();

/** What one request may use of a client's quota for creating and deleting partitions. */
export class MutationQuota {
  /** How long the client must wait after this request. */
  throttle: Throttle | undefined;

  private constructor(
    private readonly meter: Meter<Bucket>,
    private readonly perSecond: number,
    private readonly burstSeconds: number,
    private readonly mayRefuse: boolean,
  ) {}

  /** `undefined` for a client that has none. Versions that do not know the error are only slowed down. */
  static of(controller: Controller, caller: Caller, { mayRefuse }: { mayRefuse: boolean }): MutationQuota | undefined {
    const { config, image } = controller;
    const limit = limitFor(image.quotas, caller, 'controller_mutation_rate');
    if (!limit) return undefined;
    const meter = meters.of(controller, limit.account, () => ({ tokens: 0, filledAt: undefined }));
    const burstSeconds = config.get('controller.quota.window.num') * config.get('controller.quota.window.size.seconds');
    return new MutationQuota(meter, limit.perSecond, burstSeconds, mayRefuse);
  }

  /** However many partitions it is for, a change is refused only while an earlier debt is unpaid. */
  charge(partitions: number): Refusal | undefined {
    const bucket = this.refilled();
    const isRefused = this.mayRefuse && bucket.tokens < 0;
    if (!isRefused) bucket.tokens -= partitions;
    if (isRefused || (!this.mayRefuse && bucket.tokens < 0)) {
      const ms = Math.round((-bucket.tokens / this.perSecond) * 1000);
      this.throttle = this.meter.throttle(Math.min(Math.max(1, ms), MAX_INT32));
    }
    return isRefused ? EXCEEDED : undefined;
  }

  private refilled(): Bucket {
    const bucket = this.meter.usage;
    const now = this.meter.now();
    const seconds = bucket.filledAt === undefined ? this.burstSeconds : (now - bucket.filledAt) / 1000;
    bucket.tokens = Math.min(this.burstSeconds * this.perSecond, bucket.tokens + seconds * this.perSecond);
    bucket.filledAt = now;
    return bucket;
  }
}

/** A topic is charged for once it is found to be valid, even if it is only being validated. */
export function createWithin(
  quota: MutationQuota | undefined,
  { topics }: Controller,
  topic: NewTopic,
  options: { validateOnly: boolean },
): CreatedTopic | Refusal {
  if (!quota) return topics.create(topic, options);
  const planned = topics.create(topic, { validateOnly: true });
  if (planned instanceof Refusal) return planned;
  return quota.charge(planned.numPartitions) ?? topics.create(topic, options);
}

/** For a topic that a broker asks for because a client needs it. It counts against that client's quota. */
export function createOnBehalf(controller: Controller, caller: Caller, topic: NewTopic): CreatedTopic | Refusal {
  const quota = MutationQuota.of(controller, caller, { mayRefuse: true });
  return createWithin(quota, controller, topic, { validateOnly: false });
}
