import type { Broker } from '../../api/handles/types.js';
import { HttpError } from './http-error.js';
import type { Call, Route } from './router.js';
import type { ServedCluster } from './served-cluster.js';

interface Action {
  readonly fields?: readonly string[];
  run(broker: Broker, fields: Call['fields']): Promise<void>;
}

const BROKER_ACTIONS: Readonly<Record<string, Action>> = {
  stop: { run: (broker) => broker.stop() },
  crash: { fields: ['loseUnflushed'], run: (broker, fields) => broker.crash(fields) },
  restart: { run: (broker) => broker.restart() },
  isolate: { fields: ['from'], run: (broker, { from }) => broker.isolate(from as 'clients' | 'brokers' | undefined) },
  'stall-replication': { run: (broker) => broker.stallReplication() },
  heal: { run: (broker) => broker.heal() },
};

export function machineRoutes({ kafka, status }: ServedCluster): Route[] {
  const { brokerIds } = status;
  const describe = (id: number) => ({ id, address: kafka.broker(id).address, running: status.isBrokerRunning(id) });

  function brokerId(text: string): number {
    const id = brokerIds.find((one) => String(one) === text);
    if (id !== undefined) return id;
    throw new HttpError('not-found', `There is no broker ${text}. The ids are ${brokerIds.join(', ')}.`);
  }

  return [
    { method: 'GET', path: '/v1/brokers', handle: () => ({ json: { brokers: brokerIds.map(describe) } }) },
    { method: 'GET', path: '/v1/brokers/:id', handle: ({ id }) => ({ json: describe(brokerId(id)) }) },
    ...Object.entries(BROKER_ACTIONS).map(
      ([name, { fields, run }]): Route => ({
        method: 'POST',
        path: `/v1/brokers/:id/${name}`,
        fields,
        async handle(call) {
          const id = brokerId(call.id);
          await run(kafka.broker(id), call.fields);
          return { json: describe(id) };
        },
      }),
    ),
    ...(['stop', 'restart'] as const).map(
      (action): Route => ({
        method: 'POST',
        path: `/v1/controller/${action}`,
        async handle() {
          await kafka.controller[action]();
          return { json: { running: action === 'restart' } };
        },
      }),
    ),
  ];
}
