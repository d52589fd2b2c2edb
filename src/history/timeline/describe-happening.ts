import type { CallEvent } from '../../base/events/call-events.js';
import type { GroupEvent } from '../../base/events/coordinator-events.js';
import type { Happening, ProcessEvent } from '../../base/events/events.js';
import type { MessageEvent } from '../../base/events/wire-events.js';
import { counted, listOf, offsetRange, shortMemberId, whoIs } from '../words.js';
import { brokerActor, CLUSTER, clientActor, type Line, TEST, type Tone } from './row.js';

const PROCESS_TONES: Readonly<Record<ProcessEvent['change'], Tone>> = {
  started: 'state',
  stopping: 'state',
  resumed: 'state',
  exited: 'state',
  crashed: 'fault',
  paused: 'fault',
  threw: 'fault',
};

const because = (reason: string | undefined) => (reason ? `: ${reason}` : '');

export function describeHappening(event: Exclude<Happening, MessageEvent | CallEvent>): Line {
  switch (event.type) {
    case 'process':
      return {
        actor: clientActor(event.process),
        tone: PROCESS_TONES[event.change],
        text: event.change + because(event.reason),
      };
    case 'point':
      return { actor: clientActor(event.process), tone: 'plain', text: `crashPoint ${event.name}` };
    case 'fault':
      return { actor: event.process ? clientActor(event.process) : TEST, tone: 'fault', text: `fault ${event.rule}` };
    case 'connection': {
      const actor = clientActor(whoIs({ process: event.process }, event.clientId));
      return {
        actor,
        tone: 'error',
        text: `connection to broker ${event.broker} ${event.change}${because(event.reason)}`,
      };
    }
    case 'machine': {
      const isMended = event.change === 'restarted' || event.change === 'healed';
      const tone = isMended ? 'state' : 'fault';
      if (event.machine === 'controller') return { actor: CLUSTER, tone, text: `controller ${event.change}` };
      return { actor: brokerActor(event.machine), tone, text: event.change };
    }
    case 'registry': {
      const text = `schema registry ${event.method} ${event.path}: ${event.errorCode ?? event.status}`;
      return {
        actor: clientActor(event.process ?? 'registry client'),
        tone: event.status < 400 ? 'plain' : 'error',
        text,
      };
    }
    case 'membership':
      return { actor: brokerActor(event.broker), tone: 'state', text: `${event.change} by the controller` };
    case 'truncation': {
      const text = `truncated ${event.topic}[${event.partition}], dropping ${offsetRange(event.to, event.from - 1)}`;
      return { actor: brokerActor(event.broker), tone: 'warning', text };
    }
    case 'topic':
      return { actor: CLUSTER, tone: 'state', text: `topic ${event.topic} ${event.change}` };
    case 'partition': {
      const leader = event.leader === null ? 'is offline' : `has leader ${event.leader}`;
      const text = `${event.topic}[${event.partition}] ${leader}, epoch ${event.leaderEpoch}, ISR ${event.isr.join(',') || 'empty'}`;
      return { actor: CLUSTER, tone: event.leader === null ? 'warning' : 'state', text };
    }
    case 'group':
      return { actor: CLUSTER, tone: 'rebalance', text: describeGroup(event) };
    case 'transaction': {
      const text = `transaction ${event.transactionalId} ${event.state}, epoch ${event.producerEpoch}${because(event.reason)}`;
      return { actor: CLUSTER, tone: 'state', text };
    }
  }
}

function describeGroup({ group, state, generation, members, reason }: GroupEvent): string {
  const why = because(reason?.split(' ').map(shortMemberId).join(' '));
  if (state !== 'Stable') return `group ${group} ${state}${why}`;
  const roster = members.length > 3 ? counted(members.length, 'member') : listOf(members.map(shortMemberId));
  return `group ${group} Stable at generation ${generation} with ${roster}${why}`;
}
