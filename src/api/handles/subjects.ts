import type { Context } from './context.js';
import type { TopicReader } from './topics/topic-reader.js';

/** What matchers may know of a handle. It is kept apart so that neither printing a handle nor its type shows it. */
export type Subject =
  | { readonly kind: 'topic'; readonly context: Context; readonly reader: TopicReader }
  | { readonly kind: 'partition'; readonly context: Context; readonly reader: TopicReader }
  | { readonly kind: 'group'; readonly context: Context; readonly id: string };

const subjects = new WeakMap<object, Subject>();

export function registerSubject(handle: object, subject: Subject): void {
  subjects.set(handle, subject);
}

export function subjectOf(handle: unknown): Subject | undefined {
  return typeof handle === 'object' && handle !== null ? subjects.get(handle) : undefined;
}
