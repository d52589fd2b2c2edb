import type { Clock } from '../base/clock.js';
import { type Channel, type Interception, type Operation, processOf } from './operation.js';

/** How long a process that lives in real time is given to act on an answer, since nothing shows when it has. */
const REACTION_MS = 20;

export interface PipelineClock extends Pick<Clock, 'deadline' | 'defer'> {
  /** Fires when a message that is sent now would arrive, in order with such messages. */
  afterRoundTrip(fire: () => void): void;
}

export type Handler = (at: Interception) => void;

/** Sees operations on their way. A phase for which it has no method passes at once. */
export interface Interceptor {
  /** Asked once, as an operation reaches it. It sees all operations by default. */
  accepts?(operation: Operation): boolean;
  before?(at: Interception): void;
  /** Not called for an answer that it gave itself. */
  after?(at: Interception): void;
  /**
   * Asked as an answer that it let pass is sent to a process, and returns what to run in the phase `answered`. It is
   * asked first because waiting for that phase takes timers, which an undisturbed run must not have.
   */
  answered?(operation: Operation): Handler | undefined;
  /** Set where the interceptors behind it must not see the rest of a request that it has failed. */
  readonly bypassesOthers?: boolean;
}

interface Layer {
  readonly interceptor: Interceptor;
  readonly due: Due;
  /** Apart, since the calls that a process makes with an answer of Kafka's are part of what it does with that answer. */
  readonly dueForCalls: Due;
}

/** By process: the phase `answered` of an answer that has arrived, to be given what the process sent next. */
type Due = Map<string, (next: Pick<Interception, 'channel' | 'proceed'>) => void>;

/** One operation's way through the pipeline. */
interface Route {
  readonly layers: readonly Layer[];
  readonly transport: Channel<Operation, unknown>;
  /** The layers that have let an answer pass. */
  readonly passed: Layer[];
}

type Respond = (answer: unknown) => void;

const NOTHING_SENT = { channel: { forward() {}, respond() {}, disconnect() {} }, proceed() {} };

/**
 * The one way of every operation. A request passes the interceptors from first to last and its answer from last to
 * first, synchronously unless one of them stops it.
 */
export class Pipeline {
  /** Told of each operation that a server has applied, with its own answer, even where the sender is gone. */
  onApplied: ((operation: Operation, answer: unknown) => void) | undefined;
  private layers: readonly Layer[] = [];

  constructor(
    private readonly clock: PipelineClock,
    /** Whether a process is waiting for the answer to a call. */
    private readonly isCalling: (process: string) => boolean = () => false,
  ) {}

  /** Puts interceptors in front of those that are there. Operations that are under way do not meet them. */
  prepend(...interceptors: Interceptor[]): void {
    this.layers = [
      ...interceptors.map((interceptor) => ({ interceptor, due: new Map(), dueForCalls: new Map() })),
      ...this.layers,
    ];
  }

  run<O extends Operation<Answer>, Answer>(operation: O, transport: Channel<O, Answer>): void {
    const route: Route = { layers: this.layers, transport, passed: [] };
    this.enter(route, 0, operation, (answer) => this.deliver(route, operation, answer));
  }

  private enter(route: Route, index: number, operation: Operation, respond: Respond): void {
    const layer = route.layers[index];
    if (!layer) this.apply(route, operation, respond);
    else if (layer.interceptor.accepts?.(operation) === false) this.enter(route, index + 1, operation, respond);
    else this.intercept(route, layer, index + 1, operation, respond);
  }

  private apply({ transport }: Route, operation: Operation, respond: Respond): void {
    transport.forward(operation, (answer) => {
      this.onApplied?.(operation, answer);
      respond(answer);
    });
  }

  private intercept(route: Route, layer: Layer, next: number, operation: Operation, respond: Respond): void {
    const { interceptor } = layer;
    const behind = interceptor.bypassesOthers ? route.layers.length : next;
    const channel: Channel<Operation, unknown> = {
      forward: (rest, applied) => this.enter(route, behind, rest, applied),
      respond,
      disconnect: (reason) => route.transport.disconnect(reason),
    };
    const after = (answer: unknown) => {
      const proceed = () => {
        if (interceptor.answered) route.passed.push(layer);
        respond(answer);
      };
      if (interceptor.after) interceptor.after({ phase: 'after', operation, answer, channel, proceed });
      else proceed();
    };
    const before = () => {
      const proceed = () => this.enter(route, next, operation, after);
      if (interceptor.before) interceptor.before({ phase: 'before', operation, answer: undefined, channel, proceed });
      else proceed();
    };
    // A process that sends its next request has done all that it can with the last answer.
    const end = (due: Due, proceed: () => void) => {
      const answered = due.size === 0 || operation.isRoutine ? undefined : takeDue(due, processOf(operation));
      if (answered) answered({ channel, proceed });
      else proceed();
    };
    end(layer.dueForCalls, operation.isCall ? before : () => end(layer.due, before));
  }

  private deliver({ transport, passed }: Route, operation: Operation, answer: unknown): void {
    const process = passed.length === 0 || answer === undefined ? undefined : processOf(operation);
    if (process === undefined) {
      transport.respond(answer);
      return;
    }
    const dueIn = (layer: Layer) => (operation.isCall ? layer.dueForCalls : layer.due);
    const waiting = passed.filter((layer) => {
      const handler = layer.interceptor.answered?.(operation);
      if (!handler) return false;
      // Set before the answer is sent, so that it fires just before the answer arrives.
      this.clock.afterRoundTrip(() =>
        dueIn(layer).set(process, (next) => handler({ phase: 'answered', operation, answer, ...next })),
      );
      return true;
    });
    transport.respond(answer);
    for (const layer of waiting) this.afterReaction(operation, () => takeDue(dueIn(layer), process)?.(NOTHING_SENT));
  }

  private afterReaction(operation: Operation, fire: () => void): void {
    const { clock } = this;
    const { owner, isCall } = operation;
    const react = () =>
      !isCall && this.isCalling(String(processOf(operation))) ? clock.afterRoundTrip(react) : fire();
    // Deferred, because a connection may write the answer only once the current call has returned.
    if (owner?.presence === 'simulated') clock.defer(() => clock.afterRoundTrip(react));
    else clock.deadline({ kind: 'timeout', delayMs: REACTION_MS, owners: () => [owner] }, fire);
  }
}

function takeDue(due: Due, process: string | undefined) {
  if (process === undefined) return undefined;
  const answered = due.get(process);
  due.delete(process);
  return answered;
}
