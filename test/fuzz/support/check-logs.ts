import assert from 'node:assert';

/** Every log can be read from end to end, and its replicas agree on what is committed. */
export function checkLogs(cluster) {
  for (const { name, partitions } of cluster.metadata.topics()) {
    for (const partition of partitions.keys()) {
      const committed = new Map();
      for (const log of cluster.replicaLogs(name, partition).values()) checkLog(`${name}-${partition}`, log, committed);
    }
  }
}

function checkLog(name, log, committed) {
  const offsets = [0, log.logStartOffset, log.highWatermark, log.logEndOffset];
  const isInOrder = offsets.every((offset, at) => Number.isSafeInteger(offset) && offset >= (offsets[at - 1] ?? 0));
  assert(isInOrder, `${name} has a start, high watermark and end of ${offsets.slice(1)}`);
  assert(log.lastStableOffset <= log.highWatermark, `${name} is stable beyond its high watermark`);
  let end = 0;
  for (const batch of log.batchesFrom(0)) {
    const { baseOffset, lastOffset } = batch;
    assert(batch.hasValidCrc, `${name} has a bad checksum at ${baseOffset}`);
    assert(baseOffset >= end && lastOffset >= baseOffset, `${name} has a batch out of order at ${baseOffset}`);
    assert.equal(batch.records().length, batch.recordCount);
    end = lastOffset + 1;
    // Each replica has a cleaner of its own.
    if (end > log.highWatermark || log.isCompacted) continue;
    assert(batch.bytes.equals(committed.get(baseOffset) ?? batch.bytes), `${name} differs by replica at ${baseOffset}`);
    committed.set(baseOffset, batch.bytes);
  }
  assert(end <= log.logEndOffset, `${name} has a batch past its end`);
}
