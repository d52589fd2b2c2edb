/** Whom a quota is for. A type that is absent plays no part, and `null` stands for the default of its type. */
export type Entity = Readonly<Partial<Record<EntityType, string | null>>>;

export const ENTITY_TYPES = ['user', 'client-id', 'ip'] as const;
export type EntityType = (typeof ENTITY_TYPES)[number];

export interface QuotaRecord {
  readonly type: 'client-quota';
  readonly entity: Entity;
  readonly key: string;
  /** `null` removes the quota. */
  readonly value: number | null;
}

export interface EntityQuotas {
  readonly entity: Entity;
  readonly values: ReadonlyMap<string, number>;
}

export function isEntityType(type: string): type is EntityType {
  return ENTITY_TYPES.some((known) => known === type);
}

/** Equal for entities that are the same. */
export function entityKey(entity: Entity): string {
  return JSON.stringify({ user: entity.user, clientId: entity['client-id'], ip: entity.ip });
}

/** The client quotas of one metadata image. */
export class QuotaStore {
  private readonly byEntity = new Map<string, { entity: Entity; values: Map<string, number> }>();

  get isEmpty(): boolean {
    return this.byEntity.size === 0;
  }

  all(): EntityQuotas[] {
    return [...this.byEntity.values()];
  }

  value(entity: Entity, key: string): number | undefined {
    return this.byEntity.get(entityKey(entity))?.values.get(key);
  }

  records(): QuotaRecord[] {
    return this.all().flatMap(({ entity, values }) =>
      Array.from(values, ([key, value]): QuotaRecord => ({ type: 'client-quota', entity, key, value })),
    );
  }

  replay({ entity, key, value }: QuotaRecord): void {
    const id = entityKey(entity);
    const quotas = this.byEntity.get(id) ?? { entity, values: new Map<string, number>() };
    if (value === null) quotas.values.delete(key);
    else quotas.values.set(key, value);
    if (quotas.values.size > 0) this.byEntity.set(id, quotas);
    else this.byEntity.delete(id);
  }
}
