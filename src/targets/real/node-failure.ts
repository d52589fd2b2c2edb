import { KafkaDoubleError } from '../../base/errors.js';
import { PortTakenError } from './ports.js';

const TAIL_LINES = 25;
const STACK_FRAME = /^\s+(at |\.\.\. \d+ more)/;

/** An error that ends with what Kafka printed last, less the stack frames that would crowd out the reason. */
export function nodeFailure(summary: string, output: string): KafkaDoubleError {
  const lines = output.split(/\r?\n/).filter((line) => line.trim() !== '' && !STACK_FRAME.test(line));
  const tail = lines.slice(-TAIL_LINES).map((line) => `  ${line}`);
  const message = tail.length === 0 ? `${summary} It logged nothing.` : `${summary} Its log ends:\n${tail.join('\n')}`;
  return output.includes('java.net.BindException') ? new PortTakenError(message) : new KafkaDoubleError(message);
}
