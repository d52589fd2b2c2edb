import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { LOOPBACK } from '../../base/address.js';
import type { ChildTimer } from './child-clock.js';

/** What preload/node-clock.cjs and preload/node-timers.cjs say. */
export interface NodeMessage {
  /** The question that this answers. */
  readonly ask?: number;
  readonly timers?: readonly (Omit<ChildTimer, 'isOver'> & { readonly id: number })[];
  /** The port that it is connecting to. */
  readonly dials?: number;
  readonly leaves?: boolean;
}

/** The line to preload/node.cjs in the Nodes of one start of a child. It carries a JSON value on each line. */
export class NodeLine {
  /** Grows with each connection and message. */
  traffic = 0;
  private readonly secret = randomUUID();
  private readonly sockets = new Map<Socket, NonNullable<NodeMessage['timers']>>();
  private readonly server = createServer({ noDelay: true }, (socket) => this.serve(socket));

  /** `hear` gets nothing for the greeting. */
  constructor(private readonly hear: (message: NodeMessage) => void = () => {}) {}

  /** As each Node last told them. */
  get timers(): ChildTimer[] {
    return [...this.sockets].flatMap(([socket, timers]) =>
      timers.map((timer) => {
        const isSame = ({ id, dueAt }: typeof timer) => id === timer.id && dueAt === timer.dueAt;
        return { ...timer, isOver: () => !this.sockets.get(socket)?.some(isSame) };
      }),
    );
  }

  /** Gives the child's variable. Over TCP, a message stays behind what was sent to the child's other sockets before it. */
  async open(
    setting: { job: 'timers'; path: string } | { job: 'clock'; now: number },
  ): Promise<Record<string, string>> {
    await once(this.server.listen('path' in setting ? setting.path : { host: LOOPBACK, port: 0 }), 'listening');
    const { port } = this.server.address() as AddressInfo;
    return { KAFKA_DOUBLE_NODE: JSON.stringify({ ...setting, port, secret: this.secret }) };
  }

  send(message: object): void {
    for (const socket of this.sockets.keys()) socket.write(`${JSON.stringify(message)}\n`);
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets.keys()) socket.destroy();
  }

  private serve(socket: Socket): void {
    this.traffic++;
    socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
    const lines = createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (text) => {
      this.traffic++;
      const isKnown = this.sockets.has(socket);
      if (socket.destroyed || (!isKnown && text !== JSON.stringify(this.secret))) return void socket.destroy();
      const message: NodeMessage = isKnown ? JSON.parse(text) : {};
      if (message.timers || !isKnown) this.sockets.set(socket, message.timers ?? []);
      this.hear(message);
    });
  }
}
