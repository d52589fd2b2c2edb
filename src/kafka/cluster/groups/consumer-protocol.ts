import type { Draft } from '../../protocol/apis.js';
import { type Data, decodeVersioned, encodeVersioned } from '../../protocol/data.js';
import { MalformedError } from '../../protocol/error-codes.js';
import { MAX_REQUEST_ITEMS } from '../../protocol/limits.js';
import { Reader } from '../../protocol/reader.js';

/** The protocol type of consumers, the only one whose metadata a coordinator looks into. */
export const CONSUMER_PROTOCOL_TYPE = 'consumer';
const NEWEST_VERSION = 3;

/** `undefined` if it is malformed. */
export function readSubscription(metadata: Buffer): Data<'ConsumerProtocolSubscription'> | undefined {
  return read('ConsumerProtocolSubscription', metadata);
}

/** `undefined` if it is malformed. */
export function readAssignment(assignment: Buffer): Data<'ConsumerProtocolAssignment'> | undefined {
  return read('ConsumerProtocolAssignment', assignment);
}

/** In the version of the member's subscription, which it is sure to understand. */
export function writeAssignment(
  assignedPartitions: Draft<Data<'ConsumerProtocolAssignment'>['assignedPartitions']>,
  subscription: Buffer,
): Buffer {
  const version = subscription.length < 2 ? 0 : Math.min(subscription.readUInt16BE(0), NEWEST_VERSION);
  return encodeVersioned('ConsumerProtocolAssignment', version, { assignedPartitions });
}

function read<N extends 'ConsumerProtocolSubscription' | 'ConsumerProtocolAssignment'>(
  name: N,
  bytes: Buffer,
): Data<N> | undefined {
  try {
    const { version, data } = decodeVersioned(name, bytes);
    return version < 0 ? undefined : data;
  } catch (error) {
    if (error instanceof MalformedError) return undefined;
    throw error;
  }
}

/**
 * The topics of a subscription, read as its first version, whatever it claims. Kafka tells two faults apart, which the
 * codec does not: it puts up with one that ends within a number, but not with a length that cannot be true.
 */
export function subscribedTopicsIn(metadata: Buffer): string[] | 'truncated' | 'corrupt' {
  const reader = new Reader(metadata);
  const topics: string[] = [];
  if (reader.remaining < 6) return 'truncated';
  try {
    reader.int16();
    const count = reader.int32();
    if (count < 0 || count > Math.min(reader.remaining, MAX_REQUEST_ITEMS)) return 'corrupt';
    while (topics.length < count && reader.remaining >= 2) topics.push(reader.text(reader.int16()));
    if (reader.remaining < 4) return 'truncated';
    const userDataLength = reader.int32();
    return userDataLength > reader.remaining ? 'corrupt' : topics;
  } catch (error) {
    if (error instanceof MalformedError) return 'corrupt';
    throw error;
  }
}
