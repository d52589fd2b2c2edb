import type { Request, Response } from '../kafka/protocol/apis.js';
import type { Records } from '../kafka/protocol/tables.js';
import { clipRecords } from './batches.js';

function clipAll<P extends { records: Records | null }>(partitions: readonly P[]): P[] {
  return partitions.map((partition) => ({ ...partition, records: clipRecords(partition.records) }));
}

function clipFetched<T extends { partitions: { records: Records | null }[] }>(topics: readonly T[]): T[] {
  return topics.map((topic) => ({ ...topic, partitions: clipAll(topic.partitions) }));
}

function isEmpty({ partitions }: { partitions: { records: Records | null }[] }): boolean {
  return partitions.every(({ records }) => !records?.length);
}

/** The request as history keeps it. */
export function clipRequest(request: Request): Request {
  if (request.api !== 'Produce') return request;
  // Spelled out, since a spread takes longer than all the rest of recording a small request.
  const { api, version, correlationId, clientId, body } = request;
  const { transactionalId, acks, timeoutMs } = body;
  const topicData = body.topicData.map(({ name, topicId, partitionData }) => ({
    name,
    topicId,
    partitionData: partitionData.map(({ index, records }) => ({ index, records: clipRecords(records) })),
  }));
  return { api, version, correlationId, clientId, body: { transactionalId, acks, timeoutMs, topicData } };
}

export function clipResponse(response: Response): Response {
  switch (response.api) {
    case 'Fetch':
      if (response.body.responses.every(isEmpty)) return response;
      return { ...response, body: { ...response.body, responses: clipFetched(response.body.responses) } };
    case 'ShareFetch':
      return { ...response, body: { ...response.body, responses: clipFetched(response.body.responses) } };
    default:
      return response;
  }
}
