import type { History } from '../history/history.js';

/** Crashes, pauses and their like, after which a system needs time before it can be judged. */
export class Disturbances {
  /** Grows whenever one begins or ends. */
  count = 0;
  /** How many are under way that will end by themselves. */
  ongoing = 0;
  /** How many are still to come, as far as that is known. */
  planned = 0;
  /** Set once `explore` has struck a broker or a connection to one. */
  mayHaveLostCommits = false;

  constructor(history: History) {
    history.onRecord((happening) => {
      const isOfProcess = happening.type === 'process' && ['crashed', 'threw', 'resumed'].includes(happening.change);
      if (isOfProcess || happening.type === 'machine') this.count++;
    });
  }

  async track(disturbance: () => Promise<void>): Promise<void> {
    this.count++;
    this.ongoing++;
    try {
      await disturbance();
    } finally {
      this.count++;
      this.ongoing--;
    }
  }
}
