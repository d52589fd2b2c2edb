import { checkChoice, invalid } from '../../api/handles/arguments.js';
import { InvalidOptionError } from '../../base/errors.js';
import { nearest } from '../../base/nearest.js';
import type { History } from '../../history/history.js';
import { API_NAMES } from '../../kafka/protocol/apis.js';
import type { Route } from './router.js';

export function historyRoutes(history: History): Route[] {
  function readCursor(since: unknown = '0'): number {
    if (/^\d+$/.test(String(since)) && Number(since) <= history.cursor) return Number(since);
    throw invalid('since', 'the "next" of an earlier answer', since);
  }

  return [
    {
      method: 'GET',
      path: '/v1/history',
      fields: ['since', 'api'],
      handle({ fields: { since, api } }) {
        if (api !== undefined) checkApi(String(api));
        // No filter may hide that something is missing.
        const events = history
          .events(readCursor(since))
          .filter((event) => api === undefined || event.type === 'dropped' || ('api' in event && event.api === api));
        return { json: { events, next: history.cursor } };
      },
    },
    {
      method: 'GET',
      path: '/v1/timeline',
      fields: ['format'],
      handle({ fields: { format = 'text' } }) {
        checkChoice('format', format, ['text', 'html']);
        if (format === 'html') return { type: 'text/html', text: history.timeline('html') };
        return { type: 'text/plain', text: `${history.timeline()}\n` };
      },
    },
  ];
}

function checkApi(api: string): void {
  if (API_NAMES.some((name) => name === api)) return;
  throw new InvalidOptionError(
    'api',
    `Kafka has no API "${api}". Name one, such as ${nearest(api, API_NAMES) ?? 'Produce'}.`,
  );
}
