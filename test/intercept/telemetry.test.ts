import { expect, test } from 'vitest';
import { HttpWrites } from '../../src/explore/effects/http-effect.js';
import { Repeats } from '../../src/intercept/calls/repeats.js';
import { httpCall } from '../../src/intercept/http/call.js';

function treatmentOf(path, headers) {
  const body = () => Buffer.from('{}');
  const call = httpCall({ method: 'POST', host: 'collector', path, headers }, body);
  const [repeats, writes] = [new Repeats(), new HttpWrites()];
  writes.add(Object(call.seen()[0]), body, false);
  const role = repeats.roleOf(call, 0, true);
  return { role, isNews: repeats.isNews(call, { outcome: '200', isError: false }), effects: writes.effects.length };
}

test.for([
  ['/v1/traces', { 'user-agent': 'OTel-OTLP-Exporter-Python/1.30.0' }],
  ['/otlp/v1/metrics', { 'user-agent': 'OTel OTLP Exporter Go/1.30.0' }],
  ['/opentelemetry.proto.collector.logs.v1.LogsService/Export', { 'content-type': 'application/grpc' }],
  ['/api/7/envelope/?sentry_version=7', {}],
  ['/v0.4/traces', { 'datadog-meta-lang': 'nodejs' }],
])('an export to %s is neither a point nor an effect', ([path, headers]) => {
  expect(treatmentOf(path, headers)).toEqual({ role: 'poll', isNews: false, effects: 0 });
});

test("an app's own POST to such a path is both", () => {
  expect(treatmentOf('/v1/metrics', { 'user-agent': 'node' })).toEqual({ role: 'work', isNews: true, effects: 1 });
});
