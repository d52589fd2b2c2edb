import type { Admin } from '../admin.js';
import { accepted } from '../errors.js';

const TOPIC_RESOURCE = 2;

/** The values in force for some of a topic's settings. */
export async function topicSettings(
  admin: Admin,
  topic: string,
  keys: string[],
): Promise<Record<string, string | null>> {
  const resources = [{ resourceType: TOPIC_RESOURCE, resourceName: topic, configurationKeys: keys }];
  const { results } = await admin.askAny('DescribeConfigs', { resources });
  const { configs } = accepted(results[0], `read the settings of "${topic}"`);
  return Object.fromEntries(configs.map(({ name, value }) => [name, value]));
}
