import { CORDONED_LOG_DIRS, isCordoned, logDirectoryOf } from '../../../cluster/config/log-directory.js';
import { CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { Handler } from '../../handler.js';

/** There is no disk, but tools divide by its size. */
const VOLUME_BYTES = 2 ** 40;

export const describeLogDirs: Handler<'DescribeLogDirs'> = ({ topics: asked }, context) => {
  const denied = denial(context, 'Describe', CLUSTER);
  if (denied) {
    context.respond({ errorCode: denied.errorCode });
    return;
  }
  const { id, config, metadata, replicas } = context.broker;
  const stored = Array.from(metadata.topics(), (topic) => ({
    name: topic.name,
    partitions: topic.partitions.flatMap((state, partitionIndex) => {
      if (!state.replicas.includes(id)) return [];
      return [{ partitionIndex, partitionSize: replicas.storedLog(topic.id, partitionIndex)?.sizeInBytes ?? 0 }];
    }),
  }));
  const usedBytes = stored.flatMap(({ partitions }) => partitions).reduce((sum, one) => sum + one.partitionSize, 0);
  const named =
    asked &&
    new Set(
      asked.flatMap(({ topic, partitions }) => (metadata.topic(topic) ? partitions.map((at) => `${at} ${topic}`) : [])),
    );
  const isAsked = (name: string, index: number) => named?.has(`${index} ${name}`) ?? true;
  const topics = stored
    .map(({ name, partitions }) => ({
      name,
      partitions: partitions.filter((one) => isAsked(name, one.partitionIndex)),
    }))
    .filter(({ partitions }) => partitions.length > 0);
  const directory = {
    logDir: logDirectoryOf(config),
    totalBytes: VOLUME_BYTES,
    usableBytes: VOLUME_BYTES - usedBytes,
    isCordoned: isCordoned(config.text(CORDONED_LOG_DIRS)),
  };
  context.respond({ results: [{ ...directory, topics }] });
};
