interface Subtopology {
  readonly subtopologyId: string;
  readonly sourceTopics: readonly string[];
  readonly repartitionSourceTopics: readonly { name: string }[];
}

export function inputsOf({ sourceTopics, repartitionSourceTopics }: Subtopology): string[] {
  return [...sourceTopics, ...repartitionSourceTopics.map(({ name }) => name)];
}

/** A task reads its partition of each input of its subtopology that has so many. */
export function partitionsOfTasks(
  subtopologies: readonly Subtopology[],
  tasks: readonly { subtopologyId: string; partitions: readonly number[] }[],
  sizeOf: (topic: string) => number = () => Infinity,
): Record<string, number[]> {
  const entries = tasks.flatMap(({ subtopologyId, partitions }) =>
    subtopologies
      .filter((subtopology) => subtopology.subtopologyId === subtopologyId)
      .flatMap(inputsOf)
      .map((topic) => [topic, partitions.filter((index) => index < sizeOf(topic))] as const),
  );
  return Object.fromEntries(entries.filter(([, partitions]) => partitions.length > 0));
}
