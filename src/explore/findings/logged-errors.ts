import { isAppFrame } from '../../sim/node/call-sites.js';

const LOOKS_LIKE_ERROR = /error|exception|fail|fatal|giv(e|ing) up|gave up|cannot|could not|unable|timed out/i;
/** As kafkajs and librdkafka print them, the latter also as an object of several lines. */
const CLIENTS_OWN_LOG =
  /\[(Connection|BrokerPool)\]|\|FAIL\||^\s+fac: |\[thrd:[^\]]*\/|all broker connections are down|Restarting the consumer in/;
const LONGEST_ERROR = 300;
const MOST_ERRORS = 50;

/** The lines of `output` that read as errors, but for those that are like one in `earlier`, or like each other. */
export function loggedErrors(output: string, earlier: string): string[] {
  // A client logs each refusal of Kafka's that it then retries.
  const errorsIn = (text: string) =>
    text
      .split('\n')
      .filter((line) => LOOKS_LIKE_ERROR.test(line) && !CLIENTS_OWN_LOG.test(line))
      .map(readable);
  const known = new Set(errorsIn(earlier).map(withoutNumbers));
  const isNew = (error: string) => !known.has(withoutNumbers(error)) && known.add(withoutNumbers(error));
  return errorsIn(output).filter(isNew).slice(0, MOST_ERRORS);
}

/** The first of `errors` that the app does not also have without a fault. */
export function firstNewError(errors: readonly string[], usual: readonly string[]): string | undefined {
  const known = new Set(usual.map(withoutNumbers));
  return errors.find((error) => !known.has(withoutNumbers(error)))?.slice(0, LONGEST_ERROR);
}

/** Times and process ids differ from run to run. */
function withoutNumbers(text: string): string {
  return text.replace(/\d+/g, '');
}

/** Of a line of JSON, the fields that say what went wrong. */
function readable(line: string): string {
  try {
    const { message, msg, error, err, stack } = JSON.parse(line);
    if (typeof stack === 'string') return withPlace(stack);
    const cause = error?.message ?? err?.message ?? error ?? err;
    return [message ?? msg, cause].filter((part) => typeof part === 'string').join(': ') || line;
  } catch {
    return line.trim();
  }
}

/** A stack's first line, and the first of its frames that is the app's. */
function withPlace(stack: string): string {
  const [headline = '', ...frames] = stack.split('\n');
  const own = frames.find((frame) => /:\d+:\d+\)?$/.test(frame) && isAppFrame(frame));
  const place = own && /[^\\/ (]+:\d+(?=:\d+\)?$)/.exec(own)?.[0];
  return place ? `${headline} (${place})` : headline;
}
