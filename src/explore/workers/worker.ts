// The program of a worker process. It makes one run for each message.
import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { pathToFileURL } from 'node:url';
import { firewall } from '../../sim/net/firewall.js';
import { runOnce } from '../run.js';
import { type Job, type Reply, toPlain, type WorkerScenario } from './messages.js';

/** The build would turn a plain `import()` into `require()`. */
const load = new Function('url', 'return import(url)') as (url: string) => Promise<{ default?: unknown }>;

/** A server that has taken a connection in this process is the scenario's own. */
const ownPorts = new Set<number | undefined>();
subscribe('net.server.socket', (message) => void ownPorts.add((message as { socket: Socket }).socket.localPort));

let prepared: Promise<WorkerScenario> | undefined;

async function scenarioIn(file: string, data: unknown): Promise<WorkerScenario> {
  if (data !== undefined) return require(file).prepare(data);
  const exported = await load(pathToFileURL(file).href).then(
    (namespace) => Object(namespace.default).default ?? namespace.default,
    (error) => {
      const advice = "Node loads it, without the test runner, so take `expect` from 'kafka-double/node-test'.";
      throw new Error(`The scenario ${file} cannot be loaded. ${advice}\n\n${error?.stack ?? error}`);
    },
  );
  if (typeof exported === 'function') return (kafka) => exported(kafka);
  throw new Error(`${file} must have a scenario, which is a function that takes a cluster, as its default export.`);
}

async function work({ file, data, options, request }: Job): Promise<Reply> {
  prepared ??= scenarioIn(file, data);
  const context = { ended: new AbortController().signal, cluster: undefined };
  const scenario = await prepared;
  const run = await runOnce((kafka) => scenario(kafka, request), options, request, context);
  const { failure } = run;
  const html = typeof failure?.html === 'function' ? failure.html() : '';
  // A mock and the registry have neither a port nor a path.
  const isShared = (address: string) => /^\/|:\d+$/.test(address) && !ownPorts.has(Number(address.split(':').at(-1)));
  const endpoints = run.endpoints.filter((address) => isShared(address) && !firewall.redirected.has(address));
  return { run: { ...run, endpoints, failure: failure && { ...failure, html, error: toPlain(failure.error) } } };
}

// Taken before any scenario can change them.
const [send, exit] = [process.send?.bind(process), process.exit.bind(process)];
process.on('disconnect', () => exit());
process.on('message', (job: Job) => {
  void work(job)
    .catch((error) => ({ error: toPlain(error) }))
    .then((reply) => send?.(reply));
});
