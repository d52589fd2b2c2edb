interface Link<T> {
  readonly item: T;
  next: Link<T>;
}

/** A circular list, which is searched from the link after `previous`. */
interface Ring<T> {
  previous: Link<T>;
  size: number;
}

function ringOf<T>(items: readonly T[]): Ring<T> {
  const links = items.map((item) => ({ item }) as Link<T>);
  for (const [at, link] of links.entries()) link.next = links[(at + 1) % links.length] as Link<T>;
  return { previous: links.at(-1) as Link<T>, size: links.length };
}

/** Items to take from. Expectations mostly follow each sequence's order, so a search goes on from the last find in each. */
export class ItemPool<T> {
  private readonly rings: Ring<T>[];

  /** `taken` is shared with other pools, which may hold the same items. No sequence is empty. */
  constructor(
    sequences: Iterable<readonly T[]>,
    private readonly taken: Set<T>,
  ) {
    this.rings = Array.from(sequences, ringOf);
  }

  take(fits: (item: T) => boolean): T | undefined {
    let walks = this.rings.map((ring) => ({ ring, previous: ring.previous, left: ring.size }));
    while (walks.length > 0) {
      walks = walks.filter(({ left }) => left > 0);
      for (const walk of walks) {
        const { ring, previous } = walk;
        const link = previous.next;
        const isFree = !this.taken.has(link.item);
        walk.left--;
        if (isFree && !fits(link.item)) {
          walk.previous = link;
          continue;
        }
        previous.next = link.next;
        ring.size--;
        if (isFree || ring.previous === link) ring.previous = previous;
        if (!isFree) continue;
        this.taken.add(link.item);
        return link.item;
      }
    }
    return undefined;
  }
}
