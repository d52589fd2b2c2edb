import { InvalidOptionError } from '../base/errors.js';
import { checkExternalIds } from './broker-ids.js';
import type { Handles } from './handles/handles.js';
import type { TopicOptions } from './handles/types.js';
import { createAcls } from './initial-acls.js';
import type { OwnCalls } from './own-calls.js';
import { checkExternalConfig } from './real-targets.js';
import type { Runtime } from './runtime.js';
import type { Settings } from './settings.js';

/** Checks a cluster that has just started against the options, and creates the ACLs and topics that they list. */
export async function provision(
  settings: Settings,
  runtime: Runtime,
  calls: Pick<OwnCalls, 'learnVersions'>,
  handles: Pick<Handles, 'createTopic'>,
): Promise<void> {
  const { target } = runtime;
  if (target.kind === 'external') {
    checkExternalIds(settings.chosenIds, target.brokerIds);
    await calls.learnVersions(Number(target.brokerIds[0]));
    await checkExternalConfig(runtime, settings.blueprint.config);
  }
  if (settings.blueprint.version) await calls.learnVersions(Number(settings.blueprint.brokerIds[0]));
  await createAcls(runtime, settings.acls);
  for (const [name, topic] of Object.entries(settings.topics)) await createListedTopic(handles, name, topic);
}

async function createListedTopic(
  handles: Pick<Handles, 'createTopic'>,
  name: string,
  options: TopicOptions,
): Promise<void> {
  try {
    await handles.createTopic(name, options);
  } catch (error) {
    if (!(error instanceof InvalidOptionError)) throw error;
    const field = error.option.replace(/^(options\.?|name$)/, '');
    throw new InvalidOptionError(['topics', name, ...(field ? [field] : [])].join('.'), error.problem);
  }
}
