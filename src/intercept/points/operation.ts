import type { Owner } from '../../base/clock.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { Step, Steps } from '../../base/steps.js';
import { printable } from '../../history/words.js';
import { callSite } from '../../sim/node/call-sites.js';
import { type Actor, isSameActor, type Operation } from '../operation.js';
import type { Pipeline } from '../pipeline.js';
import type { SeenPoint } from '../rules/types.js';

/** A place where an actor asks whether it may go on. It has no server and no answer, so only `before` matters. */
export abstract class PointOperation<Seen extends { readonly name: string }> implements Operation<never> {
  abstract readonly protocol: string;
  abstract readonly label: string;
  abstract readonly description: string;
  readonly server = undefined;
  readonly writes = false;
  readonly isRoutine = false;
  readonly isLookup = false;
  readonly expectsAnswer = false;
  readonly isConnected = true;
  readonly isCall: boolean = false;
  readonly site = callSite();

  constructor(
    readonly seen: Seen,
    readonly sender: Actor,
    readonly owner: Owner | undefined,
  ) {}

  get name(): string {
    return this.seen.name;
  }

  madeProgress(): boolean {
    return false;
  }

  isObservable(): boolean {
    return this.owner?.presence !== 'gone';
  }

  survivesCrash(actor: Actor): boolean {
    return !isSameActor(actor, this.sender);
  }

  transientErrors(): never[] {
    return [];
  }

  checkFailure(): never {
    const problem = `only a request or a response can carry an error, and this is ${this.description}`;
    throw new InvalidOptionError('fail', problem);
  }

  fail(): never {
    return this.checkFailure();
  }
}

/** A process at one of its `crashPoint`s. */
export class CrashPointOperation extends PointOperation<SeenPoint> {
  readonly protocol = 'crash-point';

  get label(): string {
    return `crashPoint('${printable(this.name)}')`;
  }

  get description(): string {
    return `${this.seen.process} at ${this.name}`;
  }
}

/** A broker at one of the cluster's steps. */
export class StepOperation extends PointOperation<Step> {
  readonly protocol = 'step';

  get label(): string {
    return this.name;
  }

  get description(): string {
    return `${this.name} on broker ${this.seen.broker}`;
  }
}

/** Takes crash points and steps through the pipeline. `proceed` is never called once their actor has crashed there. */
export class PointAdapter implements Steps {
  constructor(private readonly pipeline: Pick<Pipeline, 'run'>) {}

  passCrashPoint({ name, process, owner }: SeenPoint & { readonly owner: Owner }, proceed: () => void): void {
    this.run(new CrashPointOperation({ name, process }, { process }, owner), proceed);
  }

  pass(step: Step, proceed: () => void): void {
    this.run(new StepOperation(step, { broker: step.broker }, undefined), proceed);
  }

  private run(operation: Operation<never>, proceed: () => void): void {
    this.pipeline.run<Operation<never>, never>(operation, {
      forward: (_operation, applied) => applied(undefined),
      respond: () => proceed(),
      disconnect() {},
    });
  }
}
