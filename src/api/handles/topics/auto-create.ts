import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Admin } from '../admin.js';
import { accepted, NotFoundError, UnavailableError } from '../errors.js';
import { findTopic, type TopicState } from './metadata.js';
import { awaitPropagation } from './propagation.js';

const BROKER_RESOURCE = 4;
const SETTING = 'auto.create.topics.enable';

export async function findOrAutoCreate(admin: Admin, name: string): Promise<TopicState> {
  let isNew = false;
  const topic = await admin.change(`the topic "${name}" to exist`, async () => {
    const found = await findTopic(admin, name);
    if (found) return found;
    if (!isNew && !(await createsTopics(admin))) {
      throw new NotFoundError(
        `The topic "${name}" does not exist, and ${SETTING} is false. Create it with kafka.createTopic().`,
      );
    }
    isNew = true;
    const [answer] = (await admin.askAny('Metadata', { topics: [{ name }], allowAutoTopicCreation: true })).topics;
    if (answer?.errorCode !== Errors.UNKNOWN_TOPIC_OR_PARTITION) accepted(answer, `create the topic "${name}"`);
    throw new UnavailableError(
      'The brokers have not created it. They need the controller and enough replicas for that.',
    );
  });
  if (isNew) await awaitPropagation(admin, name, `every broker to know "${name}"`, (view) => view?.id === topic.id);
  return topic;
}

async function createsTopics(admin: Admin): Promise<boolean> {
  const [broker] = admin.liveBrokers;
  if (broker === undefined) throw new UnavailableError('No broker can reach the controller.');
  const { results } = await admin.runtime.call(broker, 'DescribeConfigs', {
    resources: [{ resourceType: BROKER_RESOURCE, resourceName: String(broker), configurationKeys: [SETTING] }],
  });
  return results[0]?.configs[0]?.value !== 'false';
}
