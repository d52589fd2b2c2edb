import type { Happening } from '../base/events/events.js';
import { ZERO_UUID } from '../kafka/protocol/tables.js';

/** The names of topics by id, those of deleted topics too, for as long as an entry may mention them. */
export class TopicDirectory {
  private readonly names = new Map<string, string>();
  private readonly idsByDeletion = new WeakMap<Happening, string[]>();

  nameOf(id: string): string | undefined {
    return this.names.get(id);
  }

  learn(id: string, name: string): void {
    if (id !== ZERO_UUID) this.names.set(id, name);
  }

  /** Notes the ids that a deletion ends, since the name may be used again. */
  recorded(happening: Happening): void {
    if (happening.type !== 'topic' || happening.change !== 'deleted') return;
    const ids = [...this.names].flatMap(([id, name]) => (name === happening.topic ? id : []));
    this.idsByDeletion.set(happening, ids);
  }

  dropped(happening: Happening): void {
    for (const id of this.idsByDeletion.get(happening) ?? []) this.names.delete(id);
  }
}
