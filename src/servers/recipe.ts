import type { ServerClock } from './server-clock.js';

export interface Access {
  readonly port: number;
  readonly password: string;
}

/** How one kind of server is found, started and spoken to. */
export interface Recipe<Client = unknown> {
  readonly name: string;
  /** Any of these will do. */
  readonly programs: readonly string[];
  /** Where packages put them, besides the PATH. */
  places(): string[];
  /** The names of its package. */
  readonly packages: { readonly debian: string; readonly homebrew: string };
  /** Whether its clock may stand still between the cluster's moves. */
  readonly standsStill: boolean;
  /** Under root it then runs as the user `nobody`. */
  readonly refusesRoot?: boolean;
  readonly stopSignal: NodeJS.Signals;
  /** Prepares a directory, and gives the command that serves from it. `run` runs a program that lies beside the first. */
  prepare(
    directory: string,
    access: Access,
    run: (program: string, args: string[]) => Promise<void>,
  ): Promise<string[]>;
  container(password: string): { image: string; port: number; command: string[]; env: Record<string, string> };
  connect(access: Access): Promise<Client>;
  /** In milliseconds since the epoch. */
  timeOf(client: Client): Promise<number>;
}

export interface RunningServer {
  /** Absent where it cannot be moved. */
  readonly clock: ServerClock | undefined;
  isRunning(): boolean;
  output(): string;
  stop(): Promise<void>;
}
