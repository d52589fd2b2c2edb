import { KafkaDoubleError } from '../../../base/errors.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import { checkInteger, checkKeys, invalid, WAIT_OPTION_KEYS } from '../arguments.js';
import type { Context } from '../context.js';
import { registerSubject } from '../subjects.js';
import type * as Public from '../types.js';
import { expire, moveCoordinator, rebalance, rebalanceUnder } from './disturbances.js';
import { lagOf, offsetsOf, setOffsets } from './group-offsets.js';
import { findGroup, requireGroup } from './group-state.js';
import { unreadiness } from './readiness.js';

export class Group implements Public.Group {
  readonly #context: Context;

  constructor(
    context: Context,
    readonly id: string,
  ) {
    if (typeof id !== 'string' || id === '') throw invalid('id', "a consumer's group id", id);
    this.#context = context;
    registerSubject(this, { kind: 'group', context, id });
  }

  async describe(): Promise<Public.GroupDescription> {
    const group = await this.#read('state', () => findGroup(this.#context, this.id));
    if (!group) return { state: 'Dead', members: [] };
    const members = group.members.map(({ instanceId: _, ...member }) => member);
    const leader = group.classic && this.#context.members.groups.get(this.id)?.leader;
    return { state: group.state, ...(members.some(({ id }) => id === leader) && { leader }), members };
  }

  setOffsets(offsets: Parameters<Public.Group['setOffsets']>[0]): Promise<void> {
    return setOffsets(this.#context, this.id, offsets);
  }

  offsets(): Promise<Public.Offsets> {
    return this.#read('offsets', () => offsetsOf(this.#context, this.id));
  }

  async lag(): Promise<number> {
    const lags = await this.#read('lag', async () => lagOf(this.#context, await requireGroup(this.#context, this.id)));
    return lags.reduce((sum, { records }) => sum + records, 0);
  }

  async ready(options: WaitOptions & { members?: number } = {}): Promise<void> {
    checkKeys('options', options, ['members', ...WAIT_OPTION_KEYS]);
    const { members, ...waitOptions } = options;
    if (members !== undefined) checkInteger('members', members, 1);
    const context = this.#context;
    const check = async () => {
      const reason = await unreadiness(context, await requireGroup(context, this.id), members);
      if (reason) throw new KafkaDoubleError(`The group "${this.id}" ${reason}.`);
    };
    const description = `the group "${this.id}" to be ready`;
    await context.runtime.waits.until({ description, check, readsClusterOnly: true }, waitOptions);
  }

  async rebalance(options: { leader?: string } = {}): Promise<void> {
    checkKeys('options', options, ['leader']);
    const { leader } = options;
    if (leader === undefined) return rebalance(this.#context, this.id);
    if (typeof leader !== 'string') throw invalid('leader', 'the id of a member, as describe() gives it', leader);
    return rebalanceUnder(this.#context, this.id, leader);
  }

  expire(memberId: string): Promise<void> {
    return expire(this.#context, this.id, memberId);
  }

  moveCoordinator(to?: number): Promise<void> {
    return moveCoordinator(this.#context, this.id, to);
  }

  #read<T>(what: string, attempt: () => Promise<T>): Promise<T> {
    return this.#context.admin.read(`the ${what} of the group "${this.id}"`, attempt);
  }
}
