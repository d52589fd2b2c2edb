import { offerEvidence, saveEvidence } from '../api/evidence/evidence.js';
import { invalid } from '../api/handles/arguments.js';
import { findEntry } from '../sim/loader/entry.js';
import { runExploration } from './exploration.js';
import { ExplorationError } from './findings/exploration-error.js';
import { explorationId } from './identity.js';
import type { ExploreOptions, Report, Scenario } from './types.js';

/**
 * Runs a scenario undisturbed, and then once for each point and fault, each time on a fresh cluster. Rejects with an
 * `ExplorationError` if any run fails. A file must have the scenario as its default export, and is run by workers.
 */
export async function explore(scenario: Scenario | string | URL, options: ExploreOptions = {}): Promise<Report> {
  const source = readScenario(scenario);
  const result = await runExploration(source, explorationId(source, explore), options);
  options.signal?.throwIfAborted();
  const { report, remarks, hasPassed } = result;
  if (hasPassed) {
    for (const warning of remarks) console.warn(`kafka-double: ${warning}`);
    return report;
  }
  const error = new ExplorationError(report, remarks);
  const evidence = { html: () => result.html('KAFKA_DOUBLE_REPLAY='), signal: options.signal, message: error.message };
  if (!offerEvidence(evidence))
    saveEvidence(`explore ${result.id} ${report.failures[0]?.faults ?? ''}`, evidence, error);
  throw error;
}

function readScenario(scenario: unknown): Scenario | { readonly path: string } {
  if (typeof scenario === 'string' || typeof Object(scenario).href === 'string')
    return { path: findEntry(scenario as string | URL, process.cwd(), 'scenario').path };
  if (typeof scenario !== 'function')
    throw invalid('scenario', 'a function that takes a cluster, or its file', scenario);
  if ('then' in scenario) throw invalid('scenario', 'the function itself, without withKafka() around it', scenario);
  return scenario as Scenario;
}
