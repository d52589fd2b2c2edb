import type { Call, Result, SeenHttpCall } from '../calls/call.js';
import { contentOf } from '../calls/digest.js';
import { withoutIds, withoutSecrets } from '../calls/secrets.js';
import { GRPC_CODES, TRANSIENT_GRPC_CODES, TRANSIENT_STATUSES } from './errors.js';
import { isTelemetry } from './telemetry.js';

export const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS'];

export interface HttpHead {
  readonly method: string;
  /** With its query. A request to a proxy has a whole URL. */
  readonly path: string;
  readonly host: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** `body` gives as much as has been written. */
export function httpCall({ method, path: target, host: authority, headers }: HttpHead, body: () => Buffer): Call {
  const [, path = '', query = ''] = /^(?:https?:\/\/[^/?]*)?([^?]*)\??(.*)$/s.exec(target) ?? [];
  const host = authority.replace(/^.*@|:\d+$/g, '');
  const isGrpc = headers['content-type']?.startsWith('application/grpc') === true;
  const seen = (): SeenHttpCall => ({ method, path, query, host, headers, body: body().toString() });
  return {
    protocol: 'http',
    verb: method,
    label: isGrpc ? `gRPC ${withoutSecrets(path.slice(1))}` : `${method} ${withoutSecrets(path || '/')}`,
    get shape() {
      // Another branch of the app tends to send other headers or fields.
      const fields = new Set(
        body()
          .toString('latin1', 0, 1000)
          .match(/"[a-z_]+":/gi),
      );
      return `${method} ${host} ${withoutIds(path)} ${Object.keys(headers)} ${[...fields]}`;
    },
    get content() {
      return `${method} ${contentOf(target)} ${contentOf(body())}`;
    },
    writes: !SAFE_METHODS.includes(method),
    isTelemetry: isTelemetry({ path, headers }),
    host,
    body,
    seen: () => [seen()],
    transientErrors: (phase) => (isGrpc ? TRANSIENT_GRPC_CODES : TRANSIENT_STATUSES)[phase],
  };
}

export function httpResult({ status, grpcStatus }: { status: number; grpcStatus?: number | undefined }): Result {
  if (grpcStatus === undefined) return { outcome: String(status), isError: status >= 400 };
  return { outcome: GRPC_CODES[grpcStatus] ?? String(grpcStatus), isError: grpcStatus !== 0 };
}
