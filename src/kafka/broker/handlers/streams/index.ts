import type { Handlers } from '../../handler.js';
import { handleStreamsGroupDescribe } from './streams-group-describe.js';
import { handleStreamsGroupHeartbeat } from './streams-group-heartbeat.js';

export const streamsHandlers: Handlers = {
  StreamsGroupDescribe: handleStreamsGroupDescribe,
  StreamsGroupHeartbeat: handleStreamsGroupHeartbeat,
};
