import type { Request, Response } from '../kafka/protocol/apis.js';
import type { Records } from '../kafka/protocol/tables.js';
import type { TopicNames } from './entries.js';

// What a request and its answer say about each partition, whether they name topics or give their ids.

export interface Place {
  readonly topic: string;
  readonly partition: number;
}

export interface WritePart extends Place {
  readonly batches: Records;
  readonly answer: { readonly errorCode: number; readonly baseOffset: number } | undefined;
}

export interface ReadPart extends Place {
  readonly errorCode: number;
  readonly batches: Records;
  /** The transactions that the broker told the reader to skip. */
  readonly aborted: readonly { readonly producerId: number; readonly firstOffset: number }[];
}

export interface OffsetPart extends Place {
  readonly offset: number;
}

export interface CommitPart extends OffsetPart {
  readonly errorCode: number | undefined;
}

interface TopicReference {
  readonly name?: string | null;
  readonly topic?: string;
  readonly topicId?: string;
}

export function nameOf({ name, topic, topicId }: TopicReference, names: TopicNames): string {
  return name || topic || (topicId && (names(topicId) ?? `topic id ${topicId}`)) || '';
}

export function placeName({ topic, partition }: Place): string {
  return `${topic}[${partition}]`;
}

export function writeParts(request: Request<'Produce'>, response: Response | undefined, names: TopicNames) {
  const answers = response?.api === 'Produce' ? response.body.responses : [];
  return request.body.topicData.flatMap((data) => {
    const topic = nameOf(data, names);
    const answered = answers.find((answer) => nameOf(answer, names) === topic)?.partitionResponses;
    return data.partitionData.map(
      ({ index, records }): WritePart => ({
        topic,
        partition: index,
        batches: records ?? [],
        answer: answered?.find((answer) => answer.index === index),
      }),
    );
  });
}

export function fetchPositions(request: Request<'Fetch'>, names: TopicNames): OffsetPart[] {
  return request.body.topics.flatMap((topic) =>
    topic.partitions.map(({ partition, fetchOffset }) => ({
      topic: nameOf(topic, names),
      partition,
      offset: fetchOffset,
    })),
  );
}

export function readParts(response: Response | undefined, names: TopicNames): ReadPart[] {
  if (response?.api !== 'Fetch' && response?.api !== 'ShareFetch') return [];
  return response.body.responses.flatMap((topic) =>
    topic.partitions.map((part) => ({
      topic: nameOf(topic, names),
      partition: part.partitionIndex,
      errorCode: part.errorCode,
      batches: part.records ?? [],
      aborted: ('abortedTransactions' in part && part.abortedTransactions) || [],
    })),
  );
}

export function commitParts(
  request: Request<'OffsetCommit' | 'TxnOffsetCommit'>,
  response: Response | undefined,
  names: TopicNames,
): CommitPart[] {
  const answers = response?.api === 'OffsetCommit' || response?.api === 'TxnOffsetCommit' ? response.body.topics : [];
  return request.body.topics.flatMap((data) => {
    const topic = nameOf(data, names);
    const answered = answers.find((answer) => nameOf(answer, names) === topic)?.partitions;
    return data.partitions.map(({ partitionIndex, committedOffset }) => ({
      topic,
      partition: partitionIndex,
      offset: committedOffset,
      errorCode: answered?.find((answer) => answer.partitionIndex === partitionIndex)?.errorCode,
    }));
  });
}

/** The distinct error codes anywhere in a response. */
export function errorCodesIn(response: Response | undefined): number[] {
  const codes: number[] = [];
  collectErrorCodes(response?.body, codes);
  return codes;
}

function collectErrorCodes(value: unknown, codes: number[]): void {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
  if (Array.isArray(value)) {
    for (const item of value) collectErrorCodes(item, codes);
    return;
  }
  for (const key in value) {
    const child = (value as Record<string, unknown>)[key];
    if (typeof child !== 'number') collectErrorCodes(child, codes);
    else if (child !== 0 && key.endsWith('rrorCode') && !codes.includes(child)) codes.push(child);
  }
}
