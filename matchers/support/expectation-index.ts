import { types } from 'node:util';
import type { KafkaRecord } from '../../src/api/handles/types.js';
import type { ExpectedRecord } from '../types.js';
import { isAsymmetric, type RecordComparer } from './expected-record.js';
import type { Hints } from './fits.js';
import { type Probe, probesOf } from './record-probes.js';

/** The expectations with the same probes, and the way on to those with more. */
class Node {
  /** The first index of each kind. */
  readonly kinds: number[] = [];
  readonly branches = new Map<string, { read: Probe['read']; nodes: Map<unknown, Node> }>();
  /** Where the last record of each partition found its expectation. The next is mostly close behind. */
  readonly cursors = new Map<number, number>();

  child({ name, wanted, read }: Probe): Node {
    const branch = this.branches.get(name) ?? { read, nodes: new Map<unknown, Node>() };
    const node = branch.nodes.get(wanted) ?? new Node();
    this.branches.set(name, branch);
    branch.nodes.set(wanted, node);
    return node;
  }

  collect(record: KafkaRecord, found: Node[]): Node[] {
    if (this.kinds.length > 0) found.push(this);
    for (const { read, nodes } of this.branches.values()) {
      for (const value of new Set(read(record))) nodes.get(value)?.collect(record, found);
    }
    return found;
  }
}

/** Equal only for expectations that match the same records. What cannot be looked into is told by its identity. */
function signatureOf(value: unknown, ids: Map<unknown, number>, depth = 16): string {
  const idOf = (thing: unknown) => `#${ids.get(thing) ?? ids.set(thing, ids.size).get(thing)}`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function' || typeof value === 'symbol' || depth === 0) return idOf(value);
  if (typeof value !== 'object' || value === null) return `${typeof value} ${Object.is(value, -0) ? '-0' : value}`;
  const prototype = Object.getPrototypeOf(value);
  if (types.isUint8Array(value)) return `${idOf(prototype)} ${Buffer.from(value).toString('hex')}`;
  if (types.isRegExp(value)) return `pattern ${JSON.stringify(String(value))}`;
  if (types.isDate(value)) return `date ${value.getTime()}`;
  const isPlain = Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
  const isRunnersMatcher = isAsymmetric(value) && '$$typeof' in value && 'sample' in value;
  if (!isRunnersMatcher && (!isPlain || isAsymmetric(value))) return idOf(value);
  const fields = Reflect.ownKeys(value).map((key) =>
    [key, Reflect.get(value, key)].map((part) => signatureOf(part, ids, depth - 1)),
  );
  return `${idOf(prototype)}{${fields.join(';')}}`;
}

/** Finds the few expectations that a record may match, so that it need not be compared with all. */
export class ExpectationIndex {
  private readonly root = new Node();
  private readonly kinds: number[] = [];
  private readonly nodeOfKind = new Map<number, Node>();
  private readonly nodesOfRecord = new WeakMap<KafkaRecord, Node[]>();
  private readonly known = new WeakMap<KafkaRecord, boolean>();

  constructor(
    private readonly comparer: RecordComparer,
    private readonly expected: readonly ExpectedRecord[],
  ) {
    const [ids, firsts] = [new Map<unknown, number>(), new Map<string, number>()];
    for (const [index, one] of expected.entries()) {
      const signature = signatureOf(one, ids);
      const kind = firsts.get(signature) ?? index;
      this.kinds.push(kind);
      if (kind !== index) continue;
      firsts.set(signature, kind);
      const node = probesOf(comparer, one).reduce((parent, probe) => parent.child(probe), this.root);
      node.kinds.push(kind);
      this.nodeOfKind.set(kind, node);
    }
  }

  readonly fits = (record: KafkaRecord, index: number): boolean =>
    this.comparer.matches(record, this.expected[index] ?? {});

  hintsFor(records: readonly KafkaRecord[]): Hints<KafkaRecord> {
    const candidates = new Map<Node | undefined, KafkaRecord[]>();
    for (const record of records) {
      for (const node of this.nodesOf(record))
        (candidates.get(node) ?? candidates.set(node, []).get(node))?.push(record);
    }
    return {
      kindOf: (index) => this.kinds[index] ?? index,
      candidatesOf: (kind) => candidates.get(this.nodeOfKind.get(kind)) ?? [],
      sequenceOf: ({ partition }) => partition,
    };
  }

  /** Whether any expectation fits. It is asked after every event, so each record is searched for only once. */
  readonly isExpected = (record: KafkaRecord): boolean => {
    const isFound = this.known.get(record) ?? this.nodesOf(record).some((node) => this.search(node, record));
    this.known.set(record, isFound);
    return isFound;
  };

  private search({ kinds, cursors }: Node, record: KafkaRecord): boolean {
    const start = cursors.get(record.partition) ?? 0;
    for (let at = start; at < start + kinds.length; at++) {
      if (!this.fits(record, kinds[at % kinds.length] as number)) continue;
      cursors.set(record.partition, at % kinds.length);
      return true;
    }
    return false;
  }

  private nodesOf(record: KafkaRecord): Node[] {
    const nodes = this.nodesOfRecord.get(record) ?? this.root.collect(record, []);
    this.nodesOfRecord.set(record, nodes);
    return nodes;
  }
}
