/** A place in an outbox. */
export interface Slot {
  /** Says what the client will hear there. Nothing, by default. */
  fill(task?: () => void): Slot;
  /** Lets it go, once all that is before it has gone. */
  send(): void;
}

/** Keeps what a client hears in the order in which its server sent it, though each piece is let go in its own time. */
export class Outbox {
  private readonly places: { task?: (() => void) | undefined; isSent?: boolean }[] = [];

  get isEmpty(): boolean {
    return this.places.length === 0;
  }

  reserve(): Slot {
    const place: Outbox['places'][number] = {};
    this.places.push(place);
    const slot: Slot = {
      fill(task) {
        place.task ??= task;
        return slot;
      },
      send: () => {
        place.isSent = true;
        this.drain();
      },
    };
    return slot;
  }

  /** Lets go of all that is filled, for when the events that would do so will not come. */
  flush(): void {
    for (const place of this.places) place.isSent ||= place.task !== undefined;
    this.drain();
  }

  private drain(): void {
    while (this.places[0]?.isSent) this.places.shift()?.task?.();
  }
}
