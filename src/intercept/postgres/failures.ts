import type { Answer } from '../calls/protocol.js';
import type { Failure } from '../operation.js';
import { decode, encode, type Message, message } from './messages.js';
import type { PostgresRequest } from './requests.js';
import { failingMessage, type Session } from './session.js';

const MESSAGES: Readonly<Record<string, string>> = {
  '40001': 'could not serialize access due to concurrent update',
  '40P01': 'deadlock detected',
  '25006': 'cannot execute this statement in a read-only transaction',
  '57014': 'canceling statement due to statement timeout',
};
/** What a client learns of its statement before that runs. */
const DESCRIPTIONS = '12tTn';

/**
 * The server itself is made to refuse the request, so that the transaction and the prepared statements end up as after a
 * real error. Only the error is then exchanged.
 */
export async function failRequest(
  session: Session,
  request: PostgresRequest,
  failure: Failure,
  real: Answer | undefined,
): Promise<Answer | undefined> {
  const sent = decode(request.bytes);
  const last = sent.at(-1)?.type;
  const executes = sent.findIndex(({ type }) => type === 'E');
  const prepares = real || executes < 0 ? [] : sent.slice(0, executes);
  const refusal = session.answers.isCopying
    ? await session.send([message('f', 'a fault of kafka-double')], 'copied')
    : await session.send(
        [...prepares, failingMessage(), message(last === 'H' ? 'H' : 'S')],
        last === 'H' ? prepares.length + 1 : 'ready',
      );
  if (!refusal) return real;
  // A COMMIT that fails has rolled back.
  if (request.call?.statements[0]?.verb === 'COMMIT' && last !== 'H') await session.rollBack();
  const { status = 'I', isSynced } = session.answers;
  const heard = decode((real ?? refusal).bytes);
  const ran = heard.findIndex(({ type }) => !DESCRIPTIONS.includes(type));
  const ready = isSynced ? [message('Z', Buffer.from(status))] : [];
  const bytes = encode([...heard.slice(0, Math.max(0, ran)), errorMessage(failure), ...ready]);
  return { bytes, outcome: String(failure.error), isError: true };
}

function errorMessage({ error, message: text = MESSAGES[error] ?? 'a fault of kafka-double' }: Failure): Message {
  return message('E', 'SERROR', 'VERROR', `C${error}`, `M${text.replaceAll('\0', '')}`, '');
}
