import { subjectsOf } from '../../history/describe-request.js';
import { disconnect, fail, Hold } from '../../intercept/effects.js';
import { isKafka } from '../../intercept/kafka/operation.js';
import type { Interception, Operation } from '../../intercept/operation.js';
import type { Caller } from '../../sim/net/call-tap.js';
import { membershipFrom } from '../points/kafka-facts.js';
import type { FaultHost } from './fault-host.js';

/** Long enough for the controller to fence the broker and move its partitions. */
const BROKER_DOWN_MS = 10_000;
/** Longer than the retries of most clients. */
const OUTAGE_MS = 120_000;
/** Longer than most clients wait for an answer. */
const SILENCE_MS = 45_000;

/**
 * Only processes are refused, so the scenario's own reads and writes go on. In production a topic's leaders and a group's
 * coordinator are seldom one broker, so at a Produce only that topic is down, and commits go through.
 */
export async function refuseAll(host: FaultHost, struck: Interception): Promise<void> {
  const { endpoint = '', protocol, isCall, name, label } = struck.operation;
  // A web service that is down still has its load balancer.
  const answersWithErrors = protocol === 'http' || name === 'Produce';
  const refusesConnections = isCall && !answersWithErrors;
  const isSameServer = (other: Operation) => (name === 'Produce' ? other.label === label : other.endpoint === endpoint);
  const refuse = (at: Interception) => {
    const [error] = answersWithErrors && at.phase === 'before' ? at.operation.transientErrors('before') : [];
    if (error === undefined) disconnect(at, 'an outage');
    else fail(at, { error });
  };
  refuse(struck);
  const end = host.intercept((at) => {
    const isDown = at.phase === 'before' && isSameServer(at.operation) && !at.operation.isFragile;
    if (isDown) refuse(at);
    return isDown;
  });
  const acceptAgain = refusesConnections ? refuseConnections(host, endpoint) : undefined;
  await host.last(OUTAGE_MS);
  acceptAgain?.();
  end();
}

function refuseConnections({ control, trace }: FaultHost, endpoint: string): () => void {
  // A client may try many times, so the timeline shows only the first, with and without work in hand.
  const hadWork = new WeakMap<Caller, boolean>();
  return control.refuseConnections(endpoint, (caller) => {
    const { name, hasWorkInHand } = caller;
    trace.callRefused(caller, endpoint);
    if (hadWork.get(caller) === hasWorkInHand) return;
    hadWork.set(caller, hasWorkInHand);
    control.runtime.history.record({
      type: 'fault',
      rule: `explore: the outage refused ${name}'s new connection`,
      process: name,
    });
  });
}

export async function silenceBroker(host: FaultHost, at: Interception): Promise<void> {
  const [broker, hold] = [brokerOf(host, at), new Hold(at)];
  await broker.isolate('clients');
  await host.last(SILENCE_MS);
  await broker.heal();
  host.control.effects.act(() => hold.release());
}

export async function crashBroker(host: FaultHost, at: Interception): Promise<void> {
  const broker = brokerOf(host, at);
  disconnect(at, 'the broker crashed');
  await broker.crash();
  await host.last(BROKER_DOWN_MS);
  await broker.restart();
}

/** The leader answers a write that no follower has, and dies. */
export async function crashLeaderOfLaggards(host: FaultHost, struck: Interception): Promise<void> {
  const { handles, effects, liveBrokers } = host.control;
  const leader = brokerOf(host, struck);
  const followers = liveBrokers().flatMap((id) => (id === leader.id ? [] : [handles.broker(id)]));
  for (const follower of followers) await follower.stallReplication();
  await new Promise<void>((resolve) => {
    const end = host.intercept((at, proceed) => {
      if (at.operation !== struck.operation || at.phase !== 'after') return false;
      end();
      proceed();
      resolve();
      return true;
    });
    // A rule of the test's may keep it from the broker.
    effects.clock.after(BROKER_DOWN_MS, resolve);
    effects.act(() => struck.proceed());
  });
  await leader.crash();
  for (const follower of followers) await follower.heal();
  await host.last(BROKER_DOWN_MS);
  await leader.restart();
}

/**
 * For a run with the fault above. A leader that is also its writer's coordinator would take the commit down with it, and
 * the redelivery would hide the loss. So topics that the process has yet to look up are moved as it first joins.
 */
export function keepLeadersOffCoordinator(host: FaultHost): void {
  const { effects, moveLeadersOff } = host.control;
  const lookedUp = new Set<string>();
  const end = host.intercept((at, proceed) => {
    if (!isKafka(at) || at.phase !== 'before') return false;
    const { request, topicNames, link } = at.operation;
    for (const topic of request.api === 'Metadata' ? subjectsOf(request, topicNames) : []) lookedUp.add(topic);
    if (!membershipFrom(at.operation)) return false;
    end();
    moveLeadersOff(link.broker, (topic) => lookedUp.has(topic)).then(() => effects.act(proceed), effects.fail);
    return true;
  });
}

function brokerOf({ control }: FaultHost, { operation: { server } }: Interception) {
  return control.handles.broker(server && 'broker' in server ? server.broker : Number.NaN);
}
