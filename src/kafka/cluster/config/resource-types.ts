/** What can have settings, by Kafka's numbers. */
export const ResourceType = { topic: 2, broker: 4, loggers: 8, clientMetrics: 16, group: 32 } as const;
