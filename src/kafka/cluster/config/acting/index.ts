// The settings that change what the double does. Each area lists those that it reads, and no other can be read.
import { ADMIN_SETTINGS } from './admin.js';
import { AUTHORIZATION_SETTINGS } from './authorization.js';
import { GROUPS_SETTINGS } from './groups.js';
import { LOG_SETTINGS, LOG_TOPIC_SETTINGS } from './log.js';
import { NETWORK_SETTINGS } from './network.js';
import { REPLICATION_SETTINGS, REPLICATION_TOPIC_SETTINGS } from './replication.js';
import { SHARE_SETTINGS } from './share.js';
import { TRANSACTIONS_SETTINGS } from './transactions.js';

export const ACTING_BROKER_KEYS = [
  ...ADMIN_SETTINGS,
  ...AUTHORIZATION_SETTINGS,
  ...GROUPS_SETTINGS,
  ...LOG_SETTINGS,
  ...NETWORK_SETTINGS,
  ...REPLICATION_SETTINGS,
  ...SHARE_SETTINGS,
  ...TRANSACTIONS_SETTINGS,
] as const;

export const ACTING_TOPIC_KEYS = [...LOG_TOPIC_SETTINGS, ...REPLICATION_TOPIC_SETTINGS] as const;

export type ActingBrokerKey = (typeof ACTING_BROKER_KEYS)[number];
export type ActingTopicKey = (typeof ACTING_TOPIC_KEYS)[number];
