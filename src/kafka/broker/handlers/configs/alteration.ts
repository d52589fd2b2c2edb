import { applyChanges, isOperation, Operation } from '../../../cluster/config/changes.js';
import { type BrokerScope, dynamicBrokerProblem } from '../../../cluster/config/dynamic-broker.js';
import { ResourceType } from '../../../cluster/config/resource-types.js';
import { brokerSettings } from '../../../cluster/config/setting.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { atController, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { RequestContext } from '../../handler.js';
import { ACCEPTED, forward } from '../cluster/forward.js';
import { type Alteration, type AlterOptions, alterAtController } from './controller-alteration.js';
import { aclResourceOf, scopeOf, unknownTypeRefusal } from './resources.js';

type Context = RequestContext<'AlterConfigs' | 'IncrementalAlterConfigs'>;
type Outcome = Refusal | typeof ACCEPTED;

const invalid = (problem: string) => new Refusal('INVALID_REQUEST', problem);

/**
 * What both APIs that alter settings do. Each resource succeeds or fails alone, and as a whole. The broker settles what
 * it can, and only the rest needs the controller.
 */
export function alter(context: Context, alterations: readonly Alteration[], options: AlterOptions): void {
  const mentions = new Map<string, number>();
  for (const key of alterations.map(resourceKey)) mentions.set(key, (mentions.get(key) ?? 0) + 1);
  const settled = alterations.map((one) => requestRefusal(one, mentions) ?? settleAtBroker(context, one, options));
  const answer = (outcomeOf: (alteration: Alteration) => Refusal | undefined) => ({
    responses: alterations.map((alteration, index) => {
      const { resourceType, resourceName } = alteration;
      return { resourceType, resourceName, ...(settled[index] ?? outcomeOf(alteration) ?? ACCEPTED) };
    }),
  });
  if (settled.every(Boolean)) {
    context.respond(answer(() => undefined));
    return;
  }
  // The controller cannot read an unknown operation, and so fails all that it was sent.
  if (alterations.some(({ configs }, index) => !settled[index] && !configs.every(isOperation))) {
    context.respond(answer(() => new Refusal('UNKNOWN_SERVER_ERROR', null)));
    return;
  }
  forward(
    context,
    (controller) =>
      answer(
        (alteration) =>
          denial(atController(controller, context), 'AlterConfigs', aclResourceOf(alteration)) ??
          alterAtController(controller, context.broker.id, alteration, options),
      ),
    (timedOut) => answer(() => timedOut),
  );
}

function resourceKey({ resourceType, resourceName }: Alteration): string {
  return `${resourceType}/${resourceName}`;
}

function requestRefusal(alteration: Alteration, mentions: ReadonlyMap<string, number>): Refusal | undefined {
  const { configs } = alteration;
  if (mentions.get(resourceKey(alteration)) !== 1) return invalid('The request names this resource more than once.');
  const seen = new Set<string>();
  for (const { name, configOperation, value } of configs) {
    if (seen.has(name)) return invalid(`The request names "${name}" more than once.`);
    seen.add(name);
    if (value === null && configOperation !== Operation.delete) return invalid(`"${name}" must have a value.`);
  }
  return undefined;
}

function settleAtBroker(context: Context, alteration: Alteration, options: AlterOptions): Outcome | undefined {
  const { id, loggers, release } = context.broker;
  const unknownType = unknownTypeRefusal([alteration], release);
  if (unknownType) return unknownType;
  const scope = scopeOf(alteration, id);
  if (alteration.resourceType === ResourceType.loggers) {
    if (options.replaces) return invalid('Log levels can only be changed with IncrementalAlterConfigs.');
    const refusal = denial(context, 'AlterConfigs', CLUSTER) ?? (scope instanceof Refusal ? scope : undefined);
    return refusal ?? loggers.alter(alteration.configs, options.validateOnly) ?? ACCEPTED;
  }
  if (scope === 'broker' || scope === 'cluster') return brokerRefusal(context, scope, alteration, options);
  return alteration.resourceType === ResourceType.broker && scope instanceof Refusal ? scope : undefined;
}

/** Only a broker knows its static settings, so it judges the dynamic ones. */
function brokerRefusal(
  { broker: { config } }: Context,
  scope: BrokerScope,
  { configs }: Alteration,
  { replaces }: AlterOptions,
): Refusal | undefined {
  if (!configs.every(isOperation))
    return invalid('An operation must be 0 (set), 1 (delete), 2 (append) or 3 (subtract).');
  const settings = applyChanges(replaces ? {} : config.settingsFrom(scope), configs, brokerSettings);
  if (typeof settings === 'string') return new Refusal('INVALID_CONFIG', settings);
  const problem = dynamicBrokerProblem(config, settings, scope);
  return problem === undefined ? undefined : invalid(problem);
}
