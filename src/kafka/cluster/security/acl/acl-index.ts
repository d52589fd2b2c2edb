import { type Acl, EVERY_USER, PatternType, WILDCARD } from './acl.js';

/** The ACLs of one pattern, by principal and then by host. */
type Guard = Map<string, Map<string, Acl[]>>;
/** By resource type, and then by the pattern's name. */
type Guards = Map<number, Map<string, Guard>>;

/** Finds the ACLs that decide an access without looking at the others. */
export class AclIndex {
  private readonly literal: Guards = new Map();
  private readonly prefixed: Guards = new Map();
  private readonly prefixLengths = new Set<number>();

  constructor(acls: Iterable<Acl>) {
    for (const acl of acls) {
      const isPrefix = acl.patternType === PatternType.Prefixed;
      if (isPrefix) this.prefixLengths.add(acl.resourceName.length);
      const byName = entryOf(isPrefix ? this.prefixed : this.literal, acl.resourceType, () => new Map());
      const guard = entryOf(byName, acl.resourceName, () => new Map());
      const byHost = entryOf(guard, acl.principal, () => new Map());
      entryOf(byHost, acl.host, () => []).push(acl);
    }
  }

  /** Those on the resource that concern this user at this host. `undefined` if the resource has none for anyone. */
  find(resourceType: number, name: string, principal: string, host: string): Acl[] | undefined {
    const literal = this.literal.get(resourceType);
    const prefixed = this.prefixed.get(resourceType);
    const guards = [literal?.get(name), literal?.get(WILDCARD)];
    for (const length of this.prefixLengths) {
      if (length <= name.length) guards.push(prefixed?.get(name.slice(0, length)));
    }
    let found: Acl[] | undefined;
    for (const guard of guards) {
      if (!guard) continue;
      found ??= [];
      collect(found, guard.get(principal), host);
      collect(found, guard.get(EVERY_USER), host);
    }
    return found;
  }
}

function collect(found: Acl[], byHost: Map<string, Acl[]> | undefined, host: string): void {
  if (!byHost) return;
  for (const acl of byHost.get(host) ?? []) found.push(acl);
  for (const acl of byHost.get(WILDCARD) ?? []) found.push(acl);
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}
