/** Where a test cluster departs from Kafka's defaults. The double and every real target apply these as static settings. */
export function smallClusterSettings(brokerCount: number): Record<string, string> {
  const replicationFactor = String(Math.min(3, brokerCount));
  return {
    'group.initial.rebalance.delay.ms': '0',
    'default.replication.factor': replicationFactor,
    'offsets.topic.replication.factor': replicationFactor,
    'transaction.state.log.replication.factor': replicationFactor,
    'transaction.state.log.min.isr': '1',
    'share.coordinator.state.topic.replication.factor': replicationFactor,
    'share.coordinator.state.topic.min.isr': '1',
  };
}
