import { type Duration, toMilliseconds } from '../../base/duration.js';
import { InvalidOptionError } from '../../base/errors.js';
import { HttpError } from './http-error.js';
import type { Route } from './router.js';
import type { ServedCluster } from './served-cluster.js';

const LAST_TIME = 8.64e15;

export function clockRoutes({ kafka: { clock }, status }: ServedCluster): Route[] {
  const kind = status.isTimeSimulated ? 'manual' : 'real';
  const describe = () => ({ json: { kind, now: clock.now() } });
  return [
    { method: 'GET', path: '/v1/clock', handle: describe },
    {
      method: 'POST',
      path: '/v1/clock/advance',
      fields: ['by'],
      async handle({ fields }) {
        const ms = toMilliseconds(fields.by as Duration, 'by');
        if (kind === 'real') throw new HttpError('conflict', 'The clock is real. Start serve with --clock manual.');
        if (clock.now() + ms > LAST_TIME) throw new InvalidOptionError('by', 'that is past the last date there is.');
        await clock.advance(ms);
        return describe();
      },
    },
  ];
}
