/** Settings with which either library notices a rebalance within a second, and is missed after six. */
export const BRISK = { sessionTimeout: 6000, heartbeatInterval: 500, maxWaitTimeInMs: 200 };

/** For waits in which a client may do nothing but send heartbeats for a while. */
export const PATIENT = { realTimeout: '150s' };

/** Runs a consumer until it is stopped. `seen` are the values that it has handled, over all restarts. */
export function runConsumer(kafka, client, settings, handle = () => {}) {
  const seen = [];
  const process = kafka.run(async ({ brokers, signal }) => {
    const consumer = await client.consumer(brokers, settings);
    signal.addEventListener('abort', () => consumer.disconnect());
    await consumer.run({
      eachMessage: async (payload) => {
        seen.push(payload.message.value.toString());
        await handle(payload);
      },
    });
  });
  return { process, seen };
}

/** One record for each partition, whose value is `<label> <partition>`. */
export function oneEach(label, partitionCount) {
  return Array.from({ length: partitionCount }, (_, partition) => ({ partition, value: `${label} ${partition}` }));
}

/** A topic, and a way to start members of one group that read it. */
export async function setUpConsumers({ kafka, name }, client, partitions, settings = {}) {
  const topic = await kafka.createTopic(name('orders'), { partitions, replicas: 1 });
  const groupId = name('billing');
  const group = kafka.group(groupId);
  return {
    topic,
    group,
    start: (more = {}, library = client) =>
      runConsumer(kafka, library, { groupId, topics: [topic.name], ...settings, ...more }),
    /** Waits until so many members stably share all partitions, and gives each one's. */
    shares: (memberCount) =>
      kafka.until(async () => {
        const { state, members } = await group.describe();
        const shares = members.map(({ assignment }) => assignment[topic.name] ?? []);
        return state === 'Stable' && shares.length === memberCount && shares.flat().length === partitions && shares;
      }, PATIENT),
  };
}

export function sizes(lists) {
  return lists.map(({ length }) => length).sort();
}

/** A `rebalance_cb` for Confluent's client that adds the partitions it loses to `revoked`. */
export function notingRevoked(revoked) {
  const REVOKE_PARTITIONS = -174;
  return (event, partitions) => {
    if (event.code === REVOKE_PARTITIONS) revoked.push(...partitions.map(({ partition }) => partition));
  };
}
