import type { Root, Type } from 'protobufjs';
import { protobuf } from './library.js';
import { type Message, within } from './proto-file.js';

/** A message of a file, with its position among its siblings at each depth. */
export interface IndexedMessage {
  readonly type: Type;
  readonly indexes: readonly number[];
}

export function messagesOf(
  messages: readonly Message[],
  scope: string,
  root: Root,
  above: number[] = [],
): IndexedMessage[] {
  return messages.flatMap((message, index) => {
    const [indexes, name] = [[...above, index], within(scope, message.name)];
    return [{ type: root.lookupType(`.${name}`), indexes }, ...messagesOf(message.messages, name, root, indexes)];
  });
}

/** Their count and then each, as zigzag varints. The first message of a file is a single 0. */
export function writeIndexes(indexes: readonly number[]): Uint8Array {
  const writer = protobuf().Writer.create();
  for (const number of String(indexes) === '0' ? [0] : [indexes.length, ...indexes]) writer.sint32(number);
  return writer.finish();
}

/** `undefined` where the bytes do not begin with the indexes of one of `messages`. */
export function readIndexes(
  bytes: Buffer,
  messages: readonly IndexedMessage[],
): { type: Type; rest: Buffer } | undefined {
  const candidates = messages.map(({ type, indexes }) => ({ type, prefix: writeIndexes(indexes) }));
  // The first message may also be spelt out.
  if (messages[0]) candidates.push({ type: messages[0].type, prefix: Uint8Array.of(2, 0) });
  const found = candidates.find(({ prefix }) => bytes.subarray(0, prefix.length).equals(prefix));
  return found && { type: found.type, rest: bytes.subarray(found.prefix.length) };
}
