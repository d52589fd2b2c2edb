import { type Answer, errorAnswer, type Routed, route } from '../../registry/rest/router.js';
import type { Store } from '../../registry/store/store.js';
import type { RegistryHost } from './host.js';
import { RegistryCall } from './operation.js';
import type { Incoming, Serve } from './transport/incoming.js';

/** Takes each client's request through the pipeline to the store, and records its answer. */
export function registryAdapter({ act, pipeline, rules }: RegistryHost, store: Store): Serve {
  function respond(incoming: Incoming, answer: Answer): void {
    const { sender, request } = incoming;
    rules.host.history.record({
      type: 'registry',
      ...(sender && { process: sender.name }),
      method: request.method,
      path: request.path,
      status: answer.status,
      ...(answer.errorCode !== undefined && { errorCode: answer.errorCode }),
    });
    incoming.respond(answer);
  }

  return (incoming) =>
    act(() => {
      let routed: Routed;
      try {
        routed = route(store, incoming.request);
      } catch (error) {
        return respond(incoming, errorAnswer(error));
      }
      const seen = { ...routed.seen, ...(incoming.sender && { process: incoming.sender.name }) };
      pipeline.run<RegistryCall, Answer>(new RegistryCall(store, seen, incoming.owner), {
        forward: (_call, applied) => applied(routed.apply()),
        respond: (answer) => answer && respond(incoming, answer),
        disconnect: () => incoming.disconnect(),
      });
    });
}
