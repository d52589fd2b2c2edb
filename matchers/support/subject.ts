import { inspect } from 'node:util';
import { type Subject, subjectOf } from '../../src/api/handles/subjects.js';
import { MatcherUsageError } from './claim.js';

const EXAMPLES = {
  topic: "kafka.topic('orders')",
  partition: "kafka.topic('orders').partition(0)",
  group: "kafka.group('billing')",
};

/** Its reader is the calling matcher's own, and remembers what retention takes from now on. */
export function requireSubject<Kind extends Subject['kind']>(
  matcher: string,
  received: unknown,
  ...kinds: [Kind, ...Kind[]]
): Extract<Subject, { kind: Kind }> {
  const subject = subjectOf(received);
  if (subject && kinds.some((kind) => kind === subject.kind)) {
    const own = subject.kind === 'group' ? subject : { ...subject, reader: subject.reader.remembering() };
    return own as Extract<Subject, { kind: Kind }>;
  }
  throw new MatcherUsageError(
    `${matcher} is for a ${kinds.join(' or a ')}, as in expect(${EXAMPLES[kinds[0]]}), but got ${describeValue(received)}.`,
  );
}

export function describeValue(value: unknown): string {
  const subject = subjectOf(value);
  if (subject) return subject.kind === 'group' ? `the group "${subject.id}"` : `the ${subject.reader.description}`;
  if (typeof value === 'object' && value !== null && 'then' in value) return 'a promise';
  return inspect(value, { depth: 0, maxArrayLength: 3, maxStringLength: 60, breakLength: Infinity });
}
