import { apiKey } from '../../../kafka/protocol/apis.js';

/** The node behind a connection between nodes. */
export interface Sender {
  readonly nodeId: number | undefined;
  /** Whether the connection is a follower's, for copying records. */
  readonly replicates: boolean;
}

// The frame's size, the API's key and version, and the correlation id come first in every request.
const CLIENT_ID_OFFSET = 12;
const SASL_API_KEYS = [apiKey('ApiVersions'), apiKey('SaslHandshake'), apiKey('SaslAuthenticate')];
const REPLICA_FETCHER = /^broker-(\d+)-fetcher-\d+$/;
const OTHER_CLIENTS = /^(?:broker-(\d+)-txn-marker-sender|(?:\w+-client-)?(\d+))$/;

/** Reads the sender from the client id of a connection's first request. Undefined until enough of it has come. */
export function senderOf(firstBytes: Buffer): Sender | undefined {
  const start = CLIENT_ID_OFFSET + 2;
  if (firstBytes.length < start) return undefined;
  const end = start + Math.max(0, firstBytes.readInt16BE(CLIENT_ID_OFFSET));
  if (firstBytes.length < end) return undefined;

  const clientId = firstBytes.toString('utf8', start, end);
  const follower = REPLICA_FETCHER.exec(clientId)?.[1];
  const other = OTHER_CLIENTS.exec(clientId);
  const id = follower ?? other?.[1] ?? other?.[2];
  return { nodeId: id === undefined ? undefined : Number(id), replicates: follower !== undefined };
}

/** As `senderOf`, past the SASL exchange that may come first, in which a node does not say who it is. */
export function senderAfterSasl(firstBytes: Buffer): Sender | 'signing in' | undefined {
  const sender = senderOf(firstBytes);
  if (!sender || sender.nodeId !== undefined || !SASL_API_KEYS.includes(firstBytes.readInt16BE(4))) return sender;
  const frameBytes = 4 + Math.max(0, firstBytes.readInt32BE(0));
  return firstBytes.length > frameBytes ? senderAfterSasl(firstBytes.subarray(frameBytes)) : 'signing in';
}
