import { describe, expect } from 'vitest';
import { idsOf, protocols, subscribing, test } from '../support/groups.js';

describe.concurrent('joining a classic group', () => {
  test.for([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])(
    'JoinGroup v%i makes the first member the leader',
    async (version, { group }) => {
      const member = await group.member({ protocols: protocols('first', 'second') });
      const joined = await member.join(version);
      expect(member.id).toMatch(/^raw-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
      expect(joined).toMatchObject({
        error: 'NONE',
        generationId: 1,
        protocolType: version >= 7 ? 'consumer' : null,
        protocolName: 'first',
        leader: member.id,
        skipAssignment: false,
        members: [{ memberId: member.id, groupInstanceId: null, metadata: subscribing(['for-first']).metadata }],
      });
    },
  );

  test.for([4, 6, 7, 9])('JoinGroup v%i first hands out an id, and adds no member yet', async (version, { group }) => {
    const { connection, terms } = await group.member();
    expect(await connection.call('JoinGroup', terms, version)).toMatchObject({
      errorCode: 79,
      memberId: expect.stringMatching(/^raw-/),
      generationId: -1,
      protocolName: version >= 7 ? null : '',
      leader: '',
    });
    expect(await group.describe()).toMatchObject({ groupState: 'Empty', protocolType: '', members: [] });
  });

  test.for([
    ['a session below the minimum', { sessionTimeoutMs: 5999 }, 'INVALID_SESSION_TIMEOUT'],
    ['a session above the maximum', { sessionTimeoutMs: 1_800_001 }, 'INVALID_SESSION_TIMEOUT'],
    ['an empty group id', { groupId: '' }, 'INVALID_GROUP_ID'],
    ['no protocol', { protocols: [] }, 'INCONSISTENT_GROUP_PROTOCOL'],
    ['no protocol type', { protocolType: '' }, 'INCONSISTENT_GROUP_PROTOCOL'],
  ])('refuses %s', async ([, terms, error], { group }) => {
    expect((await (await group.member(terms)).join(3)).error).toBe(error);
  });

  test('refuses an id that it never gave, and creates no group for it', async ({ group }) => {
    const stranger = Object.assign(await group.member(), { id: 'invented' });
    expect(await stranger.join()).toMatchObject({ error: 'UNKNOWN_MEMBER_ID', memberId: 'invented' });
    expect((await group.describe()).error).toBe('GROUP_ID_NOT_FOUND');
    await group.stable({});
    expect(await stranger.join()).toMatchObject({ error: 'UNKNOWN_MEMBER_ID', memberId: 'invented' });
  });

  test('only the coordinator answers', async ({ group, raw }) => {
    const member = await group.member();
    member.connection = await raw.connect((group.connection.brokerId % 3) + 1);
    expect((await member.join(3)).error).toBe('NOT_COORDINATOR');
    expect((await member.sync()).error).toBe('NOT_COORDINATOR');
    expect(await member.heartbeat()).toBe('NOT_COORDINATOR');
  });

  test('a newcomer waits for the others, and only the leader learns who is in', async ({ group }) => {
    const [leader] = await group.stable({});
    const newcomer = await group.member();
    await newcomer.startJoin();
    await group.reaches('PreparingRebalance');
    expect(newcomer.joining.answered).toBe(false);

    const { members, generationId } = await leader.join();
    expect(generationId).toBe(2);
    expect(members.map(({ memberId }) => memberId).sort()).toEqual(idsOf(leader, newcomer));
    expect(await newcomer.finishJoin()).toMatchObject({ generationId: 2, leader: leader.id, members: [] });
  });

  test('an unchanged follower that rejoins starts no rebalance', async ({ group }) => {
    const [leader, follower] = await group.stable({}, {});
    expect(await follower.join()).toMatchObject({ error: 'NONE', generationId: 2, leader: leader.id, members: [] });
    expect(await leader.heartbeat()).toBe('NONE');
    expect((await follower.sync()).text).toBe('share 1');
  });

  test('the leader that rejoins starts one', async ({ group }) => {
    const [leader, follower] = await group.stable({}, {});
    await leader.startJoin();
    await group.reaches('PreparingRebalance');
    expect((await follower.join()).generationId).toBe(3);
  });

  test('a follower with changed metadata starts one', async ({ group }) => {
    const [leader, follower] = await group.stable({}, {});
    follower.terms.protocols = [subscribing(['another'])];
    await follower.startJoin();
    await group.reaches('PreparingRebalance');
    const { members } = await leader.join();
    expect(members.find(({ memberId }) => memberId === follower.id).metadata).toEqual(
      subscribing(['another']).metadata,
    );
  });

  test('a leader that missed its answer gets the same again before it has synced', async ({ group }) => {
    const [leader] = await group.joined({}, {});
    const again = await leader.join();
    expect(again.generationId).toBe(2);
    expect(again.members).toHaveLength(2);
  });

  test('the protocol with most first votes among the common ones wins', async ({ group }) => {
    const members = await group.joined(
      { protocols: protocols('a', 'b', 'rare') },
      { protocols: protocols('rare', 'b', 'a') },
      { protocols: protocols('b', 'a') },
    );
    expect(members.map(({ protocol }) => protocol)).toEqual(['b', 'b', 'b']);
  });

  test.for([
    [['range', 'roundrobin'], 'range'],
    [['roundrobin', 'range'], 'range'],
    [['sticky', 'range'], 'sticky'],
  ])('a tie between %j is settled by the names alone', async ([names, winner], { group }) => {
    const [leader] = await group.joined(
      { protocols: protocols(...names) },
      { protocols: protocols(...names.toReversed()) },
    );
    expect(leader.protocol).toBe(winner);
  });

  test('a member with no common protocol, or of another type, is refused and disturbs nobody', async ({ group }) => {
    const [member] = await group.stable({ protocolType: 'connect', protocols: protocols('sessioned') });
    for (const terms of [{ protocolType: 'connect' }, { protocols: protocols('sessioned') }]) {
      expect((await (await group.member(terms)).join(3)).error).toBe('INCONSISTENT_GROUP_PROTOCOL');
    }
    expect(await member.heartbeat()).toBe('NONE');
  });

  test('a consumer whose metadata is corrupt wrecks the rebalance', async ({ group }) => {
    const [leader] = await group.stable({});
    const corrupt = await group.member({ protocols: [{ name: 'range', metadata: Buffer.from('not a subscription') }] });
    await corrupt.startJoin();
    await group.reaches('PreparingRebalance');
    expect((await leader.join()).error).toBe('UNKNOWN_SERVER_ERROR');
    expect((await group.describe()).groupState).toBe('PreparingRebalance');
    expect(corrupt.joining.answered).toBe(false);
  });

  test('an empty group takes any protocol type, and its generations go on', async ({ group }) => {
    const [member] = await group.stable({});
    await member.leave();
    const worker = await group.member({ protocolType: 'connect', protocols: protocols('sessioned') });
    expect(await worker.join()).toMatchObject({ generationId: 3, protocolType: 'connect', protocolName: 'sessioned' });
  });

  test('a first round that fails on a malformed subscription is not completed by later joins', async ({
    group,
    needs,
  }) => {
    needs.disposableCluster('It leaves a group that Kafka will not delete, which needs --disposable.');
    const broken = await group.member({ protocols: [{ name: 'range', metadata: Buffer.from('nonsense') }] });
    await broken.startJoin();
    const bystander = await group.member();
    const heartbeat = () => bystander.heartbeat({ memberId: broken.id, generationId: 1 });
    await group.raw.retry(async () => (await heartbeat()) === 'REBALANCE_IN_PROGRESS');
    const sound = await group.member();
    await sound.startJoin();
    await group.raw.retry(async () => (await group.memberIds()).length === 2);
    await group.connection.call('LeaveGroup', { groupId: group.id, members: [{ memberId: broken.id }] });
    await group.raw.retry(async () => (await group.memberIds()).length === 1);
    expect((await group.describe()).groupState).toBe('PreparingRebalance');
  });
});
