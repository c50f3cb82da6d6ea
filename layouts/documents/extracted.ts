import type { RecordOf } from '../../src/model/records.js';
import { oneLine, plainLines } from '../shared/text.js';
import { sentenceEndings } from './page-breaks.js';

/** A line of a document's extracted text. */
export interface Line {
  text: string;
  page: number;
  /** Its number in the `.txt` file, as `grep -n` counts. */
  line: number;
  ocr: boolean;
}

type Source = Pick<RecordOf<'document'>, 'pages' | 'problem'>;

const LIKE_A_MARKER = /^[\s\p{Cf}]*===/u;

function pageLines(text: string): string[] {
  return plainLines(text.trimEnd().replace(/\p{Cs}/gu, '\ufffd')).map((line) =>
    LIKE_A_MARKER.test(line) ? `\\${line}` : line,
  );
}

/** Only markers start with `===`. */
export function extractedText({ pages, problem }: Source): string {
  const lines = pages.flatMap(({ text, ocr }, index) => [
    `=== page ${index + 1}${ocr ? ' (OCR)' : ''} ===`,
    ...pageLines(text),
  ]);
  if (problem || pages.length === 0) {
    lines.push(`=== not read: ${oneLine(problem) || 'the file has no pages'} ===`);
  }
  for (const [line, ending] of pages.length > 1 ? sentenceEndings(textLines({ pages })) : []) {
    lines[line - 1] = `${lines[line - 1]?.trimEnd()}${ending}`;
  }
  return `${lines.join('\n')}\n`;
}

/** The lines of `extractedText` that are neither markers nor empty, each run of blanks made one tab or space. */
export function textLines({ pages }: Pick<Source, 'pages'>): Line[] {
  const lines: Line[] = [];
  let line = 0;
  for (const [index, page] of pages.entries()) {
    line++;
    for (const written of pageLines(page.text)) {
      line++;
      const text = written.replace(/\s{2,}|[^\S \t]/g, (blanks) => (blanks.includes('\t') ? '\t' : ' ')).trim();
      if (text !== '') lines.push({ text, page: index + 1, line, ocr: page.ocr });
    }
  }
  return lines;
}
