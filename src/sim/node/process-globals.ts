import { constants } from 'node:os';
import { callerOf } from './caller.js';
import { cloneables, environmentView, loadEnvFile, withoutProxies } from './environment.js';
import { oncePer } from './host-realm.js';
import { type PatchSet, shielded } from './patch-set.js';
import { type ProcessContext, processContext } from './process-context.js';
import { emitStandIn, wrapListenerMethods } from './process-events.js';
import { ProcessExited } from './process-signals.js';
import { SplitProperty, type SplitRule } from './split-property.js';
import { type Behaviour, dispatcher, type Original, perProcess, StandIn, wrapMethods } from './wrappers.js';

const IPC_PROPERTIES = ['send', 'connected', 'channel', 'disconnect'];

function unwind({ name }: ProcessContext): never {
  throw new ProcessExited(`${name} has exited`);
}

function exitBehaviour(owner: NodeJS.Process): Behaviour {
  return (current, [code]) => {
    const isGiven = code !== undefined && code !== null;
    // Node's setter refuses what is no integer.
    if (isGiven) owner.exitCode = code as number;
    current.state.exit(isGiven ? Number(code) : undefined);
    unwind(current);
  };
}

/** Node's own `exit`, where it was captured before this package loaded, begins by setting this. */
function interceptExiting(owner: NodeJS.Process): boolean {
  oncePer(owner, 'exiting', () => {
    const { set } = Object.getOwnPropertyDescriptor(owner, '_exiting') ?? {};
    if (!set) return;
    const setter: Original = dispatcher(
      (current) => {
        // A worker sets it too, while it reports an uncaught error.
        if (callerOf(setter) !== 'node:internal/process/per_thread') return;
        current.state.exit();
        unwind(current);
      },
      () => set,
    );
    Object.defineProperty(owner, '_exiting', { set: setter });
  });
  return false;
}

const abort: Behaviour = (current) => {
  current.state.abort();
  unwind(current);
};

/** `process.kill` checks its arguments and calls this, also where it was captured long ago. */
function killBehaviour(ownPid: number): Behaviour {
  return ({ state, isAlive }, args, original, self) => {
    const [pid, number] = args;
    const isOwn = [ownPid, -ownPid, 0].includes(Number(pid));
    if (number === 0 || (isAlive && !isOwn)) return original.apply(self, args);
    const [signal] = Object.entries(constants.signals).find(([, known]) => known === number) ?? [];
    if (isOwn && signal) state.signals.raise(signal);
    return 0;
  };
}

const nanoseconds = (current: ProcessContext) => Math.round(current.uptimeMs() * 1e6);

function hrtimeStandIn(owner: NodeJS.Process): StandIn {
  const pair: Behaviour = (current, args) => {
    const [seconds, rest] = (args[0] ?? [0, 0]) as [number, number];
    const elapsed = nanoseconds(current) - (seconds * 1e9 + rest);
    return [Math.floor(elapsed / 1e9), elapsed % 1e9];
  };
  return StandIn.for(owner, 'hrtime', (original) => {
    const bigint = dispatcher(
      (current) => BigInt(nanoseconds(current)),
      () => (original() as NodeJS.HRTime).bigint,
    );
    return Object.assign(dispatcher(pair, original), { bigint });
  });
}

/** What a module keeps of `env` and `argv`, or imports by name, must serve whichever process asks later. */
function valueStandIns(owner: NodeJS.Process): StandIn[] {
  return [
    StandIn.for(owner, 'env', (original) => {
      const outside = original() as NodeJS.ProcessEnv;
      return environmentView(outside, () => processContext()?.state.variables ?? outside);
    }),
    StandIn.for(owner, 'argv', (original) => {
      const argv = perProcess(original() as string[], ({ state }) => state.argv);
      cloneables.add(argv);
      return argv;
    }),
  ];
}

/** Node reads each property once for the named exports, in the context of the first import, and keeps it for all. */
const namedExports = { areBeingRead: false };

function isReadForExports(getter: () => unknown): boolean {
  namedExports.areBeingRead = callerOf(getter) === 'node:internal/bootstrap/realm';
  return namedExports.areBeingRead;
}

/** For a property that Node reads early, and apps never. So no stack is read for each `env` and `stdout` of a logger's. */
const NOTING_EXPORTS: SplitRule = {
  inside(_, outside, getter) {
    isReadForExports(getter);
    return outside();
  },
};

function ownValue(read: (current: ProcessContext) => unknown, assign?: SplitRule['assign']): SplitRule {
  return {
    inside: (current, outside, getter) =>
      namedExports.areBeingRead && isReadForExports(getter) ? outside() : read(current),
    ...(assign && { assign }),
  };
}

function accessorRules(): Record<string, SplitRule> {
  // The runner's own messages go through Node's code, and some are sent while an app's import is under way.
  const hidden: SplitRule = {
    inside: (_, outside, getter) => (callerOf(getter).startsWith('node:') ? outside() : undefined),
  };
  return {
    _rawDebug: NOTING_EXPORTS,
    env: ownValue(
      ({ state }) => state.env,
      ({ state }, env) => Object.assign(state, { env }),
    ),
    argv: ownValue(
      ({ state }) => state.argv,
      ({ state }, argv) => Object.assign(state, { argv }),
    ),
    stdin: ownValue(({ state }) => state.stdin),
    stdout: ownValue(({ state }) => state.stdout),
    stderr: ownValue(({ state }) => state.stderr),
    title: ownValue(() => 'node'),
    ...Object.fromEntries(IPC_PROPERTIES.map((key) => [key, hidden])),
  };
}

/** Gives each simulated process its own view of this `process` object. */
export function patchProcess(owner: NodeJS.Process): PatchSet {
  const exit = exitBehaviour(owner);
  const replaceable = [
    hrtimeStandIn(owner),
    emitStandIn(owner),
    ...wrapMethods(owner, {
      exit,
      reallyExit: exit,
      cwd: ({ state }) => state.directory.path,
      chdir: ({ state }, [to]) => state.directory.change(to as string),
    }),
  ];
  const others = wrapMethods(owner, {
    abort,
    // A dead app may still call it once the accessor has gone.
    send: () => false,
    _kill: killBehaviour(owner.pid),
    uptime: (current) => current.uptimeMs() / 1000,
    loadEnvFile: ({ state }, [path]) => loadEnvFile(state.env, path as string | undefined),
  });
  const clone = StandIn.for(globalThis, 'structuredClone', (original) => (value: object, ...rest: unknown[]) => {
    return (original() as (...args: unknown[]) => unknown)(withoutProxies(value), ...rest);
  });
  return {
    standIns: [
      ...replaceable,
      ...others,
      ...valueStandIns(owner),
      ...wrapListenerMethods(owner),
      clone,
      { install: () => interceptExiting(owner) },
    ],
    watched: replaceable.map(shielded),
    accessors: Object.entries(accessorRules())
      .filter(([key]) => key in owner)
      .map(([key, rule]) => SplitProperty.for(owner, key, rule)),
  };
}
