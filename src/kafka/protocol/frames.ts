import { type ApiName, apiKey, apiName, type Request, type Response } from './apis.js';
import { MalformedError } from './error-codes.js';
import { API_TABLES } from './generated/api-tables.js';
import { DATA_TABLES } from './generated/data-tables.js';
import { ItemBudget, MAX_REQUEST_ITEMS } from './limits.js';
import { Reader } from './reader.js';
import { messageCodec, type StructCodec } from './struct-codec.js';
import { inRange, isFlexible } from './tables.js';
import { Writer } from './writer.js';

/** A frame is this size field and the message that follows it. */
export const SIZE_FIELD_BYTES = 4;

export interface RequestHeader {
  readonly api: ApiName;
  readonly version: number;
  readonly correlationId: number;
  readonly clientId: string | null;
}

function requestHeaderCodec(api: ApiName, version: number): StructCodec {
  return messageCodec(DATA_TABLES.RequestHeader, isFlexible(API_TABLES[api].request, version) ? 2 : 1);
}

function responseHeaderCodec(api: ApiName, version: number): StructCodec {
  // A client reads the ApiVersions response before it knows what the broker speaks, so its header never changes.
  const flexible = api !== 'ApiVersions' && isFlexible(API_TABLES[api].response, version);
  return messageCodec(DATA_TABLES.ResponseHeader, flexible ? 1 : 0);
}

function readRequestHeader(frame: Buffer): { header: RequestHeader; reader: Reader } {
  const start = new Reader(frame, SIZE_FIELD_BYTES);
  const key = start.int16();
  const version = start.int16();
  const api = apiName(key);
  if (api === undefined) throw new MalformedError(`No API has the key ${key}`);
  const reader = new Reader(frame, SIZE_FIELD_BYTES, new ItemBudget(MAX_REQUEST_ITEMS, 'list items in a request'));
  const { correlationId, clientId } = requestHeaderCodec(api, version).read(reader);
  return { header: { api, version, correlationId, clientId } as RequestHeader, reader };
}

/** Reads the header alone, which is possible even where the version is unknown. */
export function decodeRequestHeader(frame: Buffer): RequestHeader {
  return readRequestHeader(frame).header;
}

/** Throws `MalformedError` for anything but a known version of a known API. */
export function decodeRequest(frame: Buffer): Request {
  const { header, reader } = readRequestHeader(frame);
  const { api, version, correlationId, clientId } = header;
  const table = API_TABLES[api].request;
  if (!inRange(version, table.versions)) throw new MalformedError(`${api} has no version ${version}`);
  return { api, version, correlationId, clientId, body: messageCodec(table, version).read(reader) } as Request;
}

export function decodeResponse<A extends ApiName>(api: A, version: number, frame: Buffer): Response<A> {
  const reader = new Reader(frame, SIZE_FIELD_BYTES);
  const { correlationId } = responseHeaderCodec(api, version).read(reader);
  const body = messageCodec(API_TABLES[api].response, version).read(reader);
  return { api, version, correlationId, body } as Response<A>;
}

export function encodeRequest({ api, version, correlationId, clientId, body }: Request): Buffer {
  const pieces = framed((writer) => {
    const header = { requestApiKey: apiKey(api), requestApiVersion: version, correlationId, clientId };
    requestHeaderCodec(api, version).write(writer, header);
    messageCodec(API_TABLES[api].request, version).write(writer, body);
  });
  return Buffer.concat(pieces);
}

/** The frame in pieces, of which the record batches are the very buffers that the response holds. */
export function encodeResponse({ api, version, correlationId, body }: Response): Buffer[] {
  return framed((writer) => {
    responseHeaderCodec(api, version).write(writer, { correlationId });
    messageCodec(API_TABLES[api].response, version).write(writer, body);
  });
}

function framed(writeMessage: (writer: Writer) => void): Buffer[] {
  const writer = new Writer();
  writer.int32(0);
  writeMessage(writer);
  const pieces = writer.pieces();
  pieces[0]?.writeInt32BE(writer.length - SIZE_FIELD_BYTES);
  return pieces;
}
