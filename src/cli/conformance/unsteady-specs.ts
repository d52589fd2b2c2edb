interface UnsteadySpecs {
  /** What Kafka itself does now and then. A race in a spec is no reason: that spec is to be fixed. */
  readonly reason: string;
  /** Their full names, by file. */
  readonly specs: Readonly<Record<string, readonly string[]>>;
}

/** The only specs that get a second try. */
export const UNSTEADY_SPECS: readonly UnsteadySpecs[] = [
  {
    reason: 'A busy Kafka now and then answers a change of voters with NOT_LEADER_OR_FOLLOWER.',
    specs: {
      'specs/admin/quorum.spec.ts': [
        'the quorum > is static, and answers AddRaftVoter {} with UNSUPPORTED_VERSION',
        'the quorum > is static, and answers AddRaftVoter {"voterDirectoryId":"AAAAAAAAAAAAAAAAAAAAAA"} with INVALID_REQUEST',
        'the quorum > is static, and answers AddRaftVoter {"listeners":[]} with INVALID_REQUEST',
        'the quorum > is static, and answers RemoveRaftVoter {} with UNSUPPORTED_VERSION',
        'the quorum > is static, and answers RemoveRaftVoter {"voterId":-1} with INVALID_REQUEST',
      ],
      'specs/admin/cluster-changes.spec.ts': ['a change of features > makes the quorum dynamic for good'],
    },
  },
  {
    reason: 'It looks at a state that lasts some milliseconds, which a starved broker can let pass each time.',
    specs: {
      'specs/replication/reassignment-under-way.spec.ts': [
        'a reassignment that adds a replica is acknowledged before it is over',
      ],
      'specs/topics/metadata.spec.ts': ['Metadata > takes a moment to show a topic that it has created'],
    },
  },
];
