import type { Handlers } from '../../handler.js';
import { handleAlterShareGroupOffsets } from './alter-share-group-offsets.js';
import { handleDeleteShareGroupOffsets } from './delete-share-group-offsets.js';
import { handleDescribeShareGroupOffsets } from './describe-share-group-offsets.js';
import { handleShareAcknowledge } from './share-acknowledge.js';
import { handleShareFetch } from './share-fetch.js';
import { handleShareGroupDescribe } from './share-group-describe.js';
import { handleShareGroupHeartbeat } from './share-group-heartbeat.js';

export const shareHandlers: Handlers = {
  AlterShareGroupOffsets: handleAlterShareGroupOffsets,
  DeleteShareGroupOffsets: handleDeleteShareGroupOffsets,
  DescribeShareGroupOffsets: handleDescribeShareGroupOffsets,
  ShareAcknowledge: handleShareAcknowledge,
  ShareFetch: handleShareFetch,
  ShareGroupDescribe: handleShareGroupDescribe,
  ShareGroupHeartbeat: handleShareGroupHeartbeat,
};
