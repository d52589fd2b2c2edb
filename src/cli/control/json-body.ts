import type { IncomingMessage } from 'node:http';
import { isObject } from '../../api/handles/arguments.js';
import { HttpError } from './http-error.js';

const MAX_BODY_BYTES = 64 * 1024;

/** No body counts as `{}`. The content type is not looked at, so that a plain `curl -d` works. */
export async function readJsonBody(request: IncomingMessage): Promise<Record<string, unknown>> {
  const body = parse(await readBytes(request));
  if (isObject(body)) return body;
  throw new HttpError('invalid', 'The body must be a JSON object, or empty.');
}

function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes).trim() || '{}');
  } catch (error) {
    throw new HttpError('invalid', `The body is not JSON in UTF-8: ${error instanceof Error ? error.message : error}`);
  }
}

/** What comes beyond the limit is read and thrown away, since a client that is cut off never sees the refusal. */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () => reject(new HttpError('too-large', `A body may have ${MAX_BODY_BYTES} bytes at most.`));
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
    });
    request.on('end', () => (size > MAX_BODY_BYTES ? refuse() : resolve(Buffer.concat(chunks))));
    request.on('error', () => reject(new HttpError('invalid', 'The body was cut short.')));
  });
}
