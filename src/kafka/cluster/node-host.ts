import { GroupConfig } from './config/group-config.js';
import { type TopicImage, topicView } from './controller/metadata-image.js';
import type { CoordinatorHost } from './coordinator-host.js';
import { authorizerOf } from './security/acl/access.js';
import { type MarkerSender, sendMarker } from './send-marker.js';
import { type Verifier, verifyTransaction } from './verify-transaction.js';

const NO_SEQUENCE = -1;

export function createHost(node: MarkerSender & Verifier): CoordinatorHost {
  const viewOf = (topic: TopicImage | undefined) => topic && topicView(topic);
  let producerIds = { next: 0, end: 0 };
  return {
    ...node.environment,
    brokerId: node.id,
    config: node.config,
    authorizer: () => authorizerOf(node),
    groupConfig: (groupId) =>
      new GroupConfig(node.config, node.metadata.groupSettings(groupId), node.environment.groupDefaults?.(groupId)),
    featureLevel: (feature) => node.metadata.featureLevels[feature] ?? 0,
    topic: (name) => viewOf(node.metadata.topic(name)),
    topicById: (id) => viewOf(node.metadata.topicById(id)),
    topics: () => Array.from(node.metadata.topics(), topicView),
    nextProducerId() {
      if (producerIds.next === producerIds.end) {
        const block = node.interconnect.controllerFrom(node.id)?.allocateProducerIds();
        if (!block) return undefined;
        producerIds = { next: block.first, end: block.end };
      }
      return producerIds.next++;
    },
    sendMarker: (marker, done) => sendMarker(node, marker, done),
    verifyTransaction: (write, done) => verifyTransaction(node, write, NO_SEQUENCE, done),
  };
}
