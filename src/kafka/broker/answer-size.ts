import { MAX_ANSWER_BYTES } from '../protocol/limits.js';

const OBJECT_BYTES = 32;
const FIELD_BYTES = 8;

export const ANSWER_TOO_LARGE = `it cannot be answered: the answer would take more than ${MAX_ANSWER_BYTES} bytes`;

/**
 * Roughly the memory that an answer takes once each of its parts is written out, however many of them are one object.
 * Counting stops at the limit. Record batches are left out, since they are sent without a copy.
 */
export class AnswerSize {
  private bytes = 0;

  get isTooLarge(): boolean {
    return this.bytes > MAX_ANSWER_BYTES;
  }

  /** Gives the part back. */
  add<Part>(part: Part): Part {
    if (typeof part === 'string') this.bytes += part.length;
    else if (typeof part === 'object' && part !== null && !this.isTooLarge) {
      this.bytes += OBJECT_BYTES;
      if (Array.isArray(part)) for (const item of part) this.addField(item);
      else if (ArrayBuffer.isView(part)) this.bytes += part.byteLength;
      else for (const name in part) if (name !== 'records') this.addField(part[name]);
    }
    return part;
  }

  private addField(value: unknown): void {
    this.bytes += FIELD_BYTES;
    if (typeof value !== 'number') this.add(value);
  }
}

export function isTooLarge(answer: object): boolean {
  const size = new AnswerSize();
  size.add(answer);
  return size.isTooLarge;
}
