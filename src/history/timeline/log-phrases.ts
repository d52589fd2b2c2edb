import type { Request, Response } from '../../kafka/protocol/apis.js';
import { errorName } from '../../kafka/protocol/error-codes.js';
import { summarizeBatch } from '../batches.js';
import type { TopicNames } from '../entries.js';
import { fetchPositions, nameOf, placeName, type ReadPart, readParts, type WritePart, writeParts } from '../parts.js';
import { counted, describeRecords, listOf, offsetRange } from '../words.js';
import type { Phrase } from './phrase.js';

const POSITIONS: Readonly<Record<number, string>> = { [-1]: 'latest', [-2]: 'earliest', [-3]: 'max timestamp' };

export function producePhrase(request: Request<'Produce'>, response: Response | undefined, names: TopicNames): Phrase {
  const parts = writeParts(request, response, names);
  const asked = parts.map((part) => `${placeName(part)} ${describeRecords(part.batches)}`);
  return { asked: listOf(asked, 4, '; '), answered: listOf(parts.map(writeAnswer), 4, '; ') };
}

function writeAnswer({ answer, batches }: WritePart): string {
  if (!answer) return 'no answer';
  if (answer.errorCode !== 0) return errorName(answer.errorCode);
  const count = batches.reduce((sum, batch) => sum + summarizeBatch(batch).count, 0);
  return offsetRange(answer.baseOffset, answer.baseOffset + count - 1);
}

export function fetchPhrase(request: Request<'Fetch'>, response: Response | undefined, names: TopicNames): Phrase {
  const positions = fetchPositions(request, names);
  const parts = readParts(response, names).filter(({ errorCode, batches }) => errorCode !== 0 || batches.length > 0);
  if (parts.length === 0) {
    const failed = response && 'errorCode' in response.body && response.body.errorCode !== 0;
    return { asked: listOf(positions.map(placeName)), answered: failed ? undefined : 'nothing' };
  }
  const offsets = new Map(positions.map((position) => [placeName(position), position.offset]));
  const answers = parts.map((part) => readAnswer(part, offsets.get(placeName(part))));
  return { asked: listOf(parts.map(placeName), 4, '; '), answered: listOf(answers, 4, '; ') };
}

function readAnswer({ errorCode, batches, aborted }: ReadPart, fromOffset = 0): string {
  if (errorCode !== 0) return errorName(errorCode);
  const summaries = batches.map(summarizeBatch);
  const range = offsetRange(Math.max(fromOffset, summaries[0]?.baseOffset ?? 0), summaries.at(-1)?.lastOffset ?? 0);
  if (summaries.every(({ marker }) => marker))
    return `${range} ${listOf(summaries.map(({ marker }) => `${marker} marker`))}`;
  const skip = aborted.length > 0 ? `, with ${counted(aborted.length, 'aborted transaction')} to skip` : '';
  return `${range} ${describeRecords(batches, fromOffset)}${skip}`;
}

export function listOffsetsPhrase(request: Request<'ListOffsets'>, response: Response | undefined): Phrase {
  const answers = response?.api === 'ListOffsets' ? response.body.topics : [];
  const parts = request.body.topics.flatMap(({ name, partitions }) =>
    partitions.map(({ partitionIndex, timestamp }) => {
      const answer = answers
        .find((topic) => topic.name === name)
        ?.partitions.find((part) => part.partitionIndex === partitionIndex);
      return {
        asked: `${name}[${partitionIndex}] ${POSITIONS[timestamp] ?? `at ${timestamp}`}`,
        answered: answer?.errorCode ? errorName(answer.errorCode) : String(answer?.offset),
      };
    }),
  );
  return { asked: listOf(parts.map(({ asked }) => asked)), answered: listOf(parts.map(({ answered }) => answered)) };
}

/** What an answer says of each of the users' topics, by name. */
export function topicPictures(response: Response<'Metadata'>, names: TopicNames): Map<string, string> {
  return new Map(
    response.body.topics
      .filter(({ isInternal }) => !isInternal)
      .map((topic) => {
        const leaders = topic.partitions
          .toSorted((a, b) => a.partitionIndex - b.partitionIndex)
          .map(({ leaderId }) => (leaderId < 0 ? 'none' : String(leaderId)));
        const picture = `${leaders.length === 1 ? 'leader' : 'leaders'} ${listOf(leaders, 12, ',')}`;
        return [nameOf(topic, names), topic.errorCode === 0 ? picture : errorName(topic.errorCode)];
      }),
  );
}

export function metadataPhrase(response: Response<'Metadata'>, names: TopicNames): Phrase {
  const pictures = topicPictures(response, names);
  if (pictures.size > 4) return { asked: counted(pictures.size, 'topic') };
  return {
    asked: [...pictures.keys()].join('; '),
    answered: [...pictures.values()].join('; ') || undefined,
  };
}
