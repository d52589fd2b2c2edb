import { InvalidOptionError, UnsupportedOnTargetError } from '../base/errors.js';
import { outsideProcesses } from '../sim/node/current-process.js';
import type { App, RunOptions } from '../sim/processes/types.js';
import type { WaitOptions } from '../sim/waits/wait-options.js';
import { checkExternalIds } from './broker-ids.js';
import { offerEvidence } from './evidence/evidence.js';
import { checkKeys, invalid, WAIT_OPTION_KEYS } from './handles/arguments.js';
import type { TopicOptions } from './handles/types.js';
import { createAcls } from './initial-acls.js';
import type { Kafka, KafkaOptions } from './kafka.js';
import { checkExternalConfig, openRealTarget } from './real-targets.js';
import { schemaRegistries } from './schema-registries.js';
import { planClient } from './security/client-settings.js';
import { checkApp, checkCommand, readSettings, type Settings } from './settings.js';
import { type Hooks, TestBed } from './test-bed.js';

const testBeds = new WeakMap<object, TestBed>();

/** Starts a cluster: in memory, unless `target` or `$KAFKA_DOUBLE_TARGET` names a real one. */
export async function startKafka(options: KafkaOptions = {}): Promise<Kafka> {
  const { kafka, bed } = await startCluster(options, {});
  offerEvidence({ html: () => kafka.timeline('html'), isRunning: () => bed.isRunning });
  return kafka;
}

export interface StartedCluster {
  readonly kafka: Kafka;
  readonly bed: TestBed;
  describeActivity(): string;
  /** Stops without complaints, for a test that has already failed. */
  abandon(): Promise<void>;
}

/** `startKafka`, with what a test runner's adapter needs besides. */
export async function startCluster(options: KafkaOptions, hooks: Hooks): Promise<StartedCluster> {
  try {
    const bed = await outsideProcesses(() => openTestBed(readSettings(options), hooks));
    const kafka = publicFace(bed);
    testBeds.set(kafka, bed);
    return {
      kafka,
      bed,
      describeActivity: () => bed.describeActivity(),
      abandon: async () => void (await bed.shutDown()),
    };
  } catch (error) {
    if (error instanceof UnsupportedOnTargetError) hooks.onUnsupported?.(error);
    throw error;
  }
}

/** What is behind a `Kafka`, for the matchers that take one. */
export function testBedOf(kafka: unknown): TestBed | undefined {
  return typeof kafka === 'object' && kafka !== null ? testBeds.get(kafka) : undefined;
}

async function openTestBed(settings: Settings, hooks: Hooks): Promise<TestBed> {
  const opened = await openRealTarget(settings);
  const realTarget = opened && (hooks.adaptRealTarget?.(opened) ?? opened);
  const bed = new TestBed(settings, realTarget, hooks);
  try {
    await bed.listen();
    if (realTarget?.kind === 'external') {
      checkExternalIds(settings.chosenIds, realTarget.brokerIds);
      await bed.calls.learnVersions(Number(realTarget.brokerIds[0]));
      await checkExternalConfig(bed.runtime, settings.blueprint.config);
    }
    if (settings.blueprint.version) await bed.calls.learnVersions(Number(settings.blueprint.brokerIds[0]));
    await createAcls(bed.runtime, settings.acls);
    for (const [name, topic] of Object.entries(settings.topics)) await createListedTopic(bed, name, topic);
    return bed;
  } catch (error) {
    await bed.shutDown();
    throw error;
  }
}

async function createListedTopic(bed: TestBed, name: string, options: TopicOptions): Promise<void> {
  try {
    await bed.handles.createTopic(name, options);
  } catch (error) {
    if (!(error instanceof InvalidOptionError)) throw error;
    const field = error.option.replace(/^(options\.?|name$)/, '');
    throw new InvalidOptionError(['topics', name, ...(field ? [field] : [])].join('.'), error.problem);
  }
}

function publicFace(bed: TestBed): Kafka {
  const { driver, faults, handles, history, processes, waits } = bed;
  let hasComplained = false;

  async function stop(): Promise<void> {
    const complaint = await bed.shutDown();
    if (!complaint || hasComplained) return;
    hasComplained = true;
    throw complaint.error;
  }

  function beginOwnWait(options: WaitOptions): void {
    checkKeys('options', options, WAIT_OPTION_KEYS);
    processes.expectVisitor();
  }

  return {
    ...handles,
    // What codecs decode to matters only to the caller.
    topic: handles.topic as Kafka['topic'],
    brokers: bed.main.addresses,
    clientSettings: (options) => outsideProcesses(() => planClient(bed.settings, options).settingsAt(bed.main)),
    clock: { now: () => driver.clock.now(), advance: (by) => waits.advance(by) },
    run<T>(app: App<T> | string | URL, options: RunOptions = {}) {
      checkApp(app, options);
      return outsideProcesses(() => processes.run(app, options));
    },
    spawn(command, args = [], options = {}) {
      checkCommand(command, args, options);
      return outsideProcesses(() => processes.spawn(command, args, options));
    },
    schemaRegistry: schemaRegistries(bed),
    onRequest: (api, match) => faults.onRequest(api, match),
    onResponse: (api, match) => faults.onResponse(api, match),
    onPoint: (name, match) => faults.onPoint(name, match),
    onStep: (step, match) => faults.onStep(step, match),
    async wait(promise, options = {}) {
      if (typeof promise?.then !== 'function')
        throw invalid('promise', 'a promise. For a function, use until()', promise);
      beginOwnWait(options);
      return waits.wait(promise, 'the promise given to wait()', options, false);
    },
    async until(check, options = {}) {
      if (typeof check !== 'function') throw invalid('check', 'a function. For a promise, use wait()', check);
      beginOwnWait(options);
      return waits.until({ check, description: 'the check given to until() to pass' }, options);
    },
    history: () => history.events(),
    timeline: (format) => history.timeline(format),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
