const MAX_NAME_LENGTH = 249;

export const METADATA_TOPIC = '__cluster_metadata';

/** Why Kafka refuses this name with INVALID_TOPIC_EXCEPTION, if it does. */
export function topicNameProblem(name: string): string | undefined {
  if (name === '' || name === '.' || name === '..') return `A topic cannot be named '${name}'.`;
  if (name.length > MAX_NAME_LENGTH)
    return `A topic's name may have ${MAX_NAME_LENGTH} characters, not ${name.length}.`;
  if (/[^\w.-]/.test(name)) return `The topic name '${name}' may only have ASCII letters, digits, '.', '_' and '-'.`;
  return undefined;
}

/** Kafka's metric names do not tell '.' from '_', so two topics may not differ in those alone. */
export function collisionKey(name: string): string {
  return name.replaceAll('.', '_');
}
