import { KafkaDoubleError } from '../../../base/errors.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import { type Admin, REQUEST_TIMEOUT_MS } from '../admin.js';
import { accepted } from '../errors.js';
import type { TopicOptions } from '../types.js';
import { requireTopic } from './metadata.js';
import { awaitPropagation } from './propagation.js';
import { newTopic } from './topic-options.js';

export async function createTopic(admin: Admin, name: string, options: TopicOptions): Promise<void> {
  const topics = [newTopic(name, options, admin.runtime.target)];
  let mayHaveLanded = false;
  await admin.change(`the controller to create "${name}"`, async () => {
    const isRetry = mayHaveLanded;
    mayHaveLanded = true;
    const [answer] = (await admin.askAny('CreateTopics', { topics, timeoutMs: REQUEST_TIMEOUT_MS })).topics;
    if (answer?.errorCode !== Errors.TOPIC_ALREADY_EXISTS) accepted(answer, `create the topic "${name}"`);
    else if (!isRetry) {
      throw new KafkaDoubleError(
        `The topic "${name}" already exists. Use kafka.topic() for a handle, or create it before any client uses it.`,
      );
    }
  });
  // The double serves a partition from the step in which it hears of it.
  const needsProbe = () => !admin.onDouble;
  await awaitPropagation(admin, name, `every broker to serve "${name}"`, (view) => view !== undefined, needsProbe);
}

export async function deleteTopic(admin: Admin, name: string): Promise<void> {
  const { id } = await admin.change(`the topic "${name}"`, () => requireTopic(admin, name));
  await admin.change(`the controller to delete "${name}"`, async () => {
    // By id, so that a retry cannot hit a topic that a client has made again meanwhile.
    const request = { topics: [{ name: null, topicId: id }], timeoutMs: REQUEST_TIMEOUT_MS };
    const [answer] = (await admin.askAny('DeleteTopics', request)).responses;
    if (answer?.errorCode !== Errors.UNKNOWN_TOPIC_ID) accepted(answer, `delete the topic "${name}"`);
  });
  await awaitPropagation(admin, name, `every broker to forget "${name}"`, (view) => view?.id !== id);
}
