import { expect } from 'vitest';
import { PATIENCE } from '../support/connect-worker.js';
import { valuesOf } from './pipelines.js';

/**
 * The life of connectors on a worker of either mode. These run alone: a standalone worker takes its locks in another
 * order to pause or resume than for any other request, and two at once can deadlock it.
 */
export function restApi(test, bench) {
  /** Asks for a change, and waits until the connector and its tasks are in these states. */
  async function change(connector, verb, states) {
    const { worker } = bench();
    await worker.call('PUT', `/connectors/${connector}/${verb}`);
    await worker.until(async () => expect(await worker.states(connector)).toEqual(states));
  }

  test.sequential('a sink is created, paused, resumed, rewound, reset and deleted', async () => {
    const { kafka, worker, name } = bench();
    const [topic, sink] = [await kafka.createTopic(name('letters')), name('printer')];
    const group = kafka.group(`connect-${sink}`);
    const at = (offset) => [
      { partition: { kafka_topic: topic.name, kafka_partition: 0 }, offset: { kafka_offset: offset } },
    ];
    const printed = (lines, offset) =>
      worker.until(async () =>
        expect([await worker.lines(sink), await worker.offsets(sink)]).toEqual([lines, at(offset)]),
      );

    await topic.append({ value: 'a' });
    expect(await worker.create(worker.sink(sink, topic.name))).toMatchObject({ name: sink, type: 'sink' });
    await printed(['a'], 1);
    expect(await worker.call('GET', '/connectors')).toContain(sink);
    await worker.until(async () =>
      expect(await worker.call('GET', `/connectors/${sink}/topics`)).toEqual({ [sink]: { topics: [topic.name] } }),
    );

    await change(sink, 'pause', ['PAUSED', 'PAUSED']);
    await topic.append({ value: 'b' });
    // A paused task stays in its group.
    const heartbeat = kafka.onResponse('Heartbeat', { group: group.id }).hold();
    await heartbeat.reached(PATIENCE);
    await heartbeat.release();
    expect(await group.lag()).toBe(1);
    expect(await worker.lines(sink)).toEqual(['a']);
    await change(sink, 'resume', ['RUNNING', 'RUNNING']);
    await printed(['a', 'b'], 2);

    const stop = async () => {
      await change(sink, 'stop', ['STOPPED']);
      await worker.until(async () => expect((await group.describe()).state).toBe('Empty'));
    };
    await stop();
    await worker.call('PATCH', `/connectors/${sink}/offsets`, { offsets: at(1) });
    await change(sink, 'resume', ['RUNNING', 'RUNNING']);
    await printed(['a', 'b', 'b'], 2);

    await stop();
    await worker.call('DELETE', `/connectors/${sink}/offsets`);
    expect(await worker.offsets(sink)).toEqual([]);
    await worker.call('DELETE', `/connectors/${sink}`);
    await worker.until(async () => expect(await worker.call('GET', '/connectors')).not.toContain(sink));
  });

  test.sequential("a source's offsets are stored, changed and reset", async () => {
    const { kafka, worker, name } = bench();
    const [topic, source] = [kafka.topic(name('lines')), name('reader')];
    const at = (position) => [{ partition: { filename: worker.path(source) }, offset: { position } }];
    const copied = (values) =>
      worker.until(async () => expect([await valuesOf(topic), await worker.offsets(source)]).toEqual([values, at(4)]));

    await worker.write(source, 'a', 'b');
    await worker.create(worker.source(source, topic.name));
    await copied(['a', 'b']);

    await change(source, 'stop', ['STOPPED']);
    await worker.call('PATCH', `/connectors/${source}/offsets`, { offsets: at(2) });
    await change(source, 'resume', ['RUNNING', 'RUNNING']);
    await copied(['a', 'b', 'b']);

    await change(source, 'stop', ['STOPPED']);
    await worker.call('DELETE', `/connectors/${source}/offsets`);
    await worker.until(async () => expect(await worker.offsets(source)).toEqual([]));
  });
}
