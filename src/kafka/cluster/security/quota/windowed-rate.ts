export interface Windows {
  readonly count: number;
  readonly sizeMs: number;
}

interface Sample {
  startedAt: number;
  usedAt: number;
  sum: number;
}

/** A rate as Kafka measures it: over a ring of samples, each of which starts with the first use after the last is full. */
export class WindowedRate {
  private readonly samples: Sample[] = [];
  private current = 0;

  constructor(private readonly windows: Windows) {}

  record(amount: number, now: number): void {
    let sample = this.samples[this.current];
    if (!sample || now - sample.startedAt >= this.windows.sizeMs) {
      if (sample) this.current = (this.current + 1) % (this.windows.count + 1);
      sample = emptySample(now);
      this.samples[this.current] = sample;
    }
    sample.sum += amount;
    sample.usedAt = now;
  }

  /** How much longer the measured span would have to be for the rate to come down to the limit. */
  excessMs(limitPerSecond: number, now: number): number {
    const { count, sizeMs } = this.windows;
    let sum = 0;
    let oldest = now;
    for (const sample of this.samples) {
      if (now - sample.usedAt >= count * sizeMs) Object.assign(sample, emptySample(now));
      sum += sample.sum;
      oldest = Math.min(oldest, sample.startedAt);
    }
    // A client with no past is taken to have been idle, which allows it a burst.
    const elapsedMs = now - oldest;
    const idleWindows = Math.max(0, count - 1 - Math.floor(elapsedMs / sizeMs));
    const spanMs = Math.max(1, elapsedMs + idleWindows * sizeMs);
    return Math.max(0, Math.round((sum / limitPerSecond) * 1000 - spanMs));
  }
}

function emptySample(now: number): Sample {
  return { startedAt: now, usedAt: now, sum: 0 };
}
