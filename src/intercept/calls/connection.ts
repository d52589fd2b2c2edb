import { type Caller, connectionReset, type Splice, type SpliceListener } from '../../sim/net/call-tap.js';
import { ConnectionSites, type Site } from '../../sim/node/call-sites.js';
import { outsideProcesses } from '../../sim/node/current-process.js';
import { oncePerThread } from '../../sim/node/host-realm.js';
import { Awaited } from '../../sim/processes/awaited.js';
import type { Release } from '../../sim/time/holds.js';
import { EMPTY, join } from './byte-stream.js';
import { closeInTurn } from './closing.js';
import { Exchange, type ExchangeHost } from './exchange.js';
import { type Gateway, gatewayOf } from './gateway.js';
import { Opening } from './opening.js';
import { Outbox, type Slot } from './outbox.js';
import { PlainProtocol } from './plain.js';
import type { Answer, Protocol, Request } from './protocol.js';
import { recognise } from './recognise.js';
import { ServerLine } from './server-line.js';

/** A dead process that goes on using a connection of the test's is refused this often, and then never answered. */
const MOST_REFUSALS = 20;
const LONGEST_GREETING_BYTES = 1024;

const connections = oncePerThread('connections', () => ({ count: 0 }));

/** A request that waits for its turn. That of the test, or of a process that is dead, is no operation. */
interface Waiting {
  readonly request: Request;
  readonly rest: Buffer[];
  readonly caller: Caller | undefined;
  readonly site: Site | undefined;
}

/** A client's connection to a real server. It takes one request at a time through the pipeline of the caller's cluster. */
export class Connection implements SpliceListener, ExchangeHost {
  readonly rank = ++connections.count;
  readonly line: ServerLine;
  isClientThere = true;
  private readonly outbox = new Outbox();
  private readonly waiting: Waiting[] = [];
  /** The request whose turn it is. One that is no operation has only a slot. */
  private current: Exchange | { slot?: Slot | undefined } | undefined;
  /** Takes the rest of the request that began last. */
  private takeRest: (bytes: Buffer) => void = () => {};
  private writer: Caller | undefined;
  private readonly sites = new ConnectionSites();
  /** The last process to use it, for as long as that one's cluster runs. */
  private user: { readonly caller: Caller; readonly gateway: Gateway; readonly awaited: Awaited } | undefined;
  /** What the server has sent before the client's first write. Absent from then on. */
  private greeting: Buffer | undefined = EMPTY;
  private pendingOpen: Opening | undefined;
  /** `ending` once the client has written all, and `ended` once the server has been told so. */
  private phase: 'open' | 'ending' | 'ended' | 'closed' = 'open';
  /** Tells the client that the server has closed, once the answer that came before that is on its way. */
  private pendingEnd: (() => void) | undefined;
  private endTail: Release | undefined;
  private refusals = 0;

  constructor(public splice: Splice) {
    this.line = new ServerLine({
      isLocal: splice.isLocal,
      toServer: (bytes) => this.splice.toServer(bytes),
      dialAgain: () => this.splice.dialAgain(),
      requested: (request) => this.requested(request),
      continued: (bytes) => (this.waiting.length > 0 ? this.waiting.at(-1)?.rest.push(bytes) : this.takeRest(bytes)),
      interim: (bytes) => this.tell(() => this.splice.toClient(bytes)).send(),
      unasked: (bytes) => this.tellInTurn(() => this.splice.toClient(bytes)),
      answerCame: () => {
        if (this.current) this.current.slot ??= this.outbox.reserve();
      },
    });
  }

  get protocol(): Protocol {
    return this.line.protocol;
  }

  get isPooled(): boolean {
    const isIdle = !this.current && this.waiting.length === 0 && this.outbox.isEmpty && !this.protocol.tail;
    return isIdle && this.protocol.isPooled === true;
  }

  get mayWake(): boolean {
    return this.phase !== 'closed' && (this.protocol.mayPush === true || this.current !== undefined);
  }

  opening(caller: Caller, name: string, splice: Splice): void {
    this.splice = splice;
    this.usedBy(caller);
    this.endTail?.();
    // TLS inside a proxy's tunnel begins a new conversation.
    if (this.protocol instanceof PlainProtocol) this.greeting = EMPTY;
    this.pendingOpen?.end();
    this.pendingOpen = new Opening(caller, name, splice, (opening) => {
      if (this.pendingOpen !== opening) return;
      this.pendingOpen = undefined;
      this.holdForTail();
      this.soon();
    });
  }

  opened(tell: () => void): void {
    this.pendingOpen?.end(tell);
  }

  sent(bytes: Buffer, caller: Caller | undefined): void {
    if (this.phase !== 'open') return;
    if (caller?.isAlive) this.usedBy(caller);
    this.writer = caller;
    this.sites.written();
    this.endTail?.();
    if (this.greeting) this.line.protocol = recognise(bytes, this.greeting, this.line) ?? this.line.protocol;
    this.greeting = undefined;
    outsideProcesses(() => this.line.feed('sent', bytes));
  }

  received(bytes: Buffer): boolean {
    const { greeting, pendingOpen } = this;
    this.user?.awaited.heard();
    if (greeting) {
      this.greeting = join([greeting, bytes]).subarray(0, LONGEST_GREETING_BYTES);
      if (pendingOpen) pendingOpen.early.push(bytes);
      else this.splice.toClient(bytes);
    } else outsideProcesses(() => this.line.feed('received', bytes));
    this.holdForTail();
    return !this.line.isFree || this.splice.isRead;
  }

  clientEnded(): void {
    if (this.phase !== 'open') return;
    const rest = this.protocol.rest('sent');
    if (rest.length > 0) this.requested({ bytes: rest });
    this.phase = 'ending';
    this.endTail?.();
    this.soon();
  }

  clientGone(): boolean {
    const mustLinger = this.current !== undefined || this.waiting.length > 0 || this.protocol.hasSession === true;
    this.isClientThere = false;
    this.endTail?.();
    if (!mustLinger || this.pendingOpen || this.phase === 'closed' || !this.user || this.line.isClosed) {
      this.close();
      return false;
    }
    if (this.phase === 'open') this.phase = 'ending';
    this.soon();
    return true;
  }

  borrowerGone(caller: Caller): void {
    if (this.user?.caller === caller) this.abandon();
  }

  serverEnded(error?: Error): void {
    const isIdle = this.isPooled;
    const end = () => this.splice.endToClient(error);
    outsideProcesses(() => this.line.close());
    this.endTail?.();
    if (!this.isClientThere) return;
    // A pool must not hand it out meanwhile.
    if (isIdle || this.pendingOpen) end();
    else if (this.current) this.pendingEnd = end;
    else this.tellInTurn(end);
  }

  multiplexed(): void {
    this.close();
  }

  reserve(): Slot {
    return this.outbox.reserve();
  }

  finished(request: object): void {
    if (this.current !== request) return;
    const { pendingEnd } = this;
    this.current = undefined;
    this.pendingEnd = undefined;
    if (pendingEnd) {
      this.waiting.length = 0;
      this.tell(pendingEnd).send();
    }
    this.holdForTail();
    this.next();
  }

  stalled(): void {
    this.next();
  }

  cut(): void {
    this.waiting.length = 0;
    this.dropCurrent();
    if (this.isClientThere) {
      const slot = this.tell(() => this.splice.endToClient(connectionReset()));
      this.user?.gateway.host.clock.afterRoundTrip(slot.send);
    }
    this.isClientThere = false;
    this.endToServer();
  }

  /** Whatever is under way is given up. A connection of the test's is left fit for use. */
  clusterStopped(): void {
    if (!this.isClientThere) this.closeServer();
    else if (this.splice.isBorrowed) {
      this.outbox.flush();
      if (this.current instanceof Exchange || this.user?.caller.isAlive) this.abandon();
    }
    this.leaveCluster();
  }

  private usedBy(caller: Caller): void {
    const gateway = gatewayOf(caller);
    if (this.user?.gateway !== gateway) this.leaveCluster();
    this.user = gateway.isClosed ? undefined : { caller, gateway, awaited: new Awaited(caller) };
    this.user?.gateway.users.add(this);
  }

  private leaveCluster(): void {
    const { user } = this;
    this.user = undefined;
    this.writer = undefined;
    user?.gateway.users.delete(this);
    if (user && this.splice.address) user.gateway.servers.at(this.splice.address).peers.delete(this);
  }

  private requested(request: Request): void {
    if (request.isUrgent) return void this.line.pass(() => request);
    this.waiting.push({ request, rest: [], caller: this.writer, site: request.call && this.sites.next() });
    this.soon();
  }

  /** A process's request begins once its running code has returned, and in its cluster. */
  private soon(): void {
    const gateway = this.waiting[0] && !this.waiting[0].caller ? undefined : this.user?.gateway;
    if (gateway) gateway.host.clock.defer(() => this.next());
    else void outsideProcesses(() => Promise.resolve().then(() => this.next()));
  }

  private next(): void {
    const { current, waiting, phase } = this;
    if (this.pendingOpen || phase === 'closed' || phase === 'ended') return;
    if (current) {
      if (waiting.length > 0 || phase === 'ending') this.line.stopAwaiting();
      if (current instanceof Exchange && this.isGivenUp(current)) this.endToServer();
      return;
    }
    const first = waiting.shift();
    if (first) this.begin(first);
    else if (phase === 'ending') this.endToServer();
  }

  /** A request that waits for something else to happen is not waited out by a client that has left. */
  private isGivenUp({ state }: Exchange): boolean {
    if (!this.isClientThere) return state === 'parked' || state === 'dropped' || state === 'applied';
    return state === 'parked' && this.phase === 'ending' && !this.splice.isLocal;
  }

  private begin({ request, rest, caller, site }: Waiting): void {
    if (caller && !gatewayOf(caller).isClosed && (caller.isAlive || !this.splice.isBorrowed)) {
      const exchange = new Exchange(request, caller, site, this);
      this.refusals = 0;
      this.current = exchange;
      this.takeRest = (bytes) => exchange.continued(bytes);
      for (const bytes of rest) exchange.continued(bytes);
      gatewayOf(caller).servers.at(this.splice.address).peers.add(this);
      return void gatewayOf(caller).host.act(() => exchange.begin());
    }
    const { protocol } = this;
    const { abandonedError: error } = protocol;
    this.takeRest = (bytes) => this.splice.toServer(bytes);
    if (!caller || !request.call)
      this.runDirect(() => this.line.pass(() => ({ ...request, bytes: join([request.bytes, ...rest]) })));
    else if (error === undefined || ++this.refusals > MOST_REFUSALS) this.next();
    else this.runDirect(async () => protocol.fail?.(request, { error }, undefined));
  }

  /** For what is no operation. A process that has used the connection may still be waiting for it. */
  private runDirect(run: () => Promise<Answer | undefined>, slot?: Slot): void {
    const direct = { slot };
    const { caller, gateway } = this.user ?? {};
    const kind = this.protocol.hasSession ? 'uncertain' : 'background';
    const name = `an answer from ${this.protocol.serverKind}`;
    const release = caller && gateway?.host.holds.acquire({ owner: { name: caller.name }, kind, name });
    this.current = direct;
    void outsideProcesses(run).then((answer) => {
      (direct.slot ?? this.outbox.reserve()).fill(answer && (() => this.splice.toClient(answer.bytes))).send();
      this.finished(direct);
      release?.();
    });
  }

  /** Undoes what a process has left open on a connection of the test's. The test's own request is left alone. */
  private abandon(): void {
    const { current, protocol } = this;
    if (current && !(current instanceof Exchange)) return;
    const slot = current?.slot;
    this.runDirect(async () => {
      const answer = await current?.abandon();
      await protocol.abandon?.();
      return answer;
    }, slot);
  }

  private dropCurrent(): void {
    if (this.current instanceof Exchange) this.current.end();
    this.current = undefined;
  }

  private endToServer(): void {
    const { user, protocol, splice, line } = this;
    if (this.phase === 'closed' || this.phase === 'ended') return;
    this.phase = 'ended';
    this.dropCurrent();
    protocol.close?.();
    const isAwaited = line.isFree && !splice.isLocal && (protocol.hasSession || this.isClientThere);
    if (user && isAwaited) closeInTurn(this, user.caller, () => this.isClientThere || this.closeServer());
    else if (this.isClientThere) splice.endToServer();
    else this.closeServer();
  }

  private closeServer(): void {
    this.splice.closeServer();
    this.close();
  }

  private close(): void {
    this.phase = 'closed';
    this.dropCurrent();
    this.pendingOpen?.end();
    this.endTail?.();
    outsideProcesses(() => this.line.close());
    this.leaveCluster();
  }

  private tell(task: () => void): Slot {
    return this.outbox.reserve().fill(task);
  }

  private tellInTurn(task: () => void): void {
    const slot = this.tell(task);
    if (this.user?.caller.isAlive) this.user.gateway.queue.arrived(this.rank, slot.send);
    else slot.send();
  }

  /** For what may follow an answer, or come before the first request. */
  private holdForTail(): void {
    const { user, splice, greeting } = this;
    this.endTail?.();
    const tail = greeting ? 'lapsing' : this.protocol.tail;
    if (!tail || !user?.caller.isAlive || this.pendingOpen || splice.isLocal || this.phase !== 'open') return;
    const { caller, awaited } = user;
    const isActive = tail === 'lapsing' ? () => awaited.mayGoOn : () => splice.isRead && !awaited.isResident;
    if (greeting) this.endTail = caller.hold('a server that may speak first', 'uncertain', isActive);
    else this.endTail = caller.hold('the rest of an answer', 'background', isActive);
  }
}
