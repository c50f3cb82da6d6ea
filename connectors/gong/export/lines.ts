import { GreppableError } from '../../../src/model/errors.js';
import type { InputFile } from '../../../src/model/input.js';
import { type Limits, MEGABYTE } from '../../../src/model/limits.js';

export class LineTooLong extends GreppableError {}

/** The lines of a file of any size. */
export async function* streamLines(file: InputFile, limits: Limits): AsyncIterable<string> {
  let open = '';
  for await (const chunk of file.textChunks()) {
    const pieces = chunk.split('\n');
    const last = pieces.pop() ?? '';
    for (const piece of pieces) {
      yield open + piece;
      open = '';
    }
    open += last;
    if (open.length > limits.fileMegabytes * MEGABYTE) {
      throw new LineTooLong(
        `${file.label}: a line is over limits.fileMegabytes (${limits.fileMegabytes}). Raise that key to read it.`,
      );
    }
  }
  yield open;
}

/** A text's lines, with whatever ends them, and with each run of white space as one space. */
export function tidyLines(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.replace(/\s+/g, ' ').trim());
}
