import type { SeenHttpCall } from '../calls/call.js';

/** OTLP over gRPC, Zipkin, Sentry, Elastic APM and Prometheus's Pushgateway. */
const PATH =
  /^\/opentelemetry\.proto\.collector\.|^\/api\/v2\/spans$|^\/api\/\d+\/envelope\/$|^\/intake\/v2\/events$|^\/metrics\/job\//;
/** Over HTTP its paths, such as /v1/metrics, could be any API's. */
const OTLP_EXPORTER = /\bOTel.OTLP.Exporter\b/i;

/** Whether a request exports traces, metrics, logs or errors. Those tell of a run, so each fault changes them. */
export function isTelemetry({ path, headers }: Pick<SeenHttpCall, 'path' | 'headers'>): boolean {
  return PATH.test(path) || OTLP_EXPORTER.test(headers['user-agent'] ?? '') || 'datadog-meta-lang' in headers;
}
