import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import Tesseract from 'tesseract.js';
import { mendHyphens } from '../text/hyphens.js';
import { pageText } from '../text/page.js';
import type { Word } from '../text/word.js';
import { memoryAt, openPdf, pdfium } from './engine.js';

const DOTS_PER_POINT = 200 / 72;
const MAX_PIXELS = 12_000_000;
const GREY_BITMAP = 1;
const WHITE = 0xffffffff;
/** Tesseract's mean confidence, of 100. Text that is the wrong way up, and photographs, score below it. */
const LEGIBLE = 55;

const languageData = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng/package.json'));
// Without `langPath` the data would be downloaded, and without `cacheMethod` copied into the working directory.
const tesseract = await Tesseract.createWorker('eng', Tesseract.OEM.LSTM_ONLY, {
  langPath: join(languageData, '4.0.0_best_int'),
  cacheMethod: 'none',
});
await tesseract.setParameters({ user_defined_dpi: '200', debug_file: '/dev/null' });

/** The page as a grey PGM image. */
function render(page: number, quarterTurns: number): Buffer {
  const points = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)] as const;
  const scale = Math.min(DOTS_PER_POINT, Math.sqrt(MAX_PIXELS / (points[0] * points[1])));
  // Rows of a multiple of four bytes have no padding.
  const width = Math.ceil((points[quarterTurns % 2 ? 1 : 0] * scale) / 4) * 4;
  const height = Math.ceil(points[quarterTurns % 2 ? 0 : 1] * scale);
  const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, GREY_BITMAP, 0, 0);
  if (!bitmap) throw new Error('out of memory');
  pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, quarterTurns, 0);
  const pixels = memoryAt(pdfium.FPDFBitmap_GetBuffer(bitmap) >>> 0, width * height);
  const image = Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]);
  pdfium.FPDFBitmap_Destroy(bitmap);
  return image;
}

function wordsOf({ blocks }: Tesseract.Page): Word[] {
  const lines = (blocks ?? []).flatMap((block) => block.paragraphs).flatMap((paragraph) => paragraph.lines);
  return lines.flatMap(({ words, baseline, rowAttributes }) =>
    words.map(({ text, bbox }) => ({
      text,
      left: bbox.x0,
      right: bbox.x1,
      baseline: (baseline.y0 + baseline.y1) / 2,
      size: Math.max(1, rowAttributes.rowHeight * 1.1),
      spaced: true,
      field: false,
    })),
  );
}

/** The text of one page's picture, or '' when nothing in it is legible. */
export async function recognisePage(bytes: Uint8Array, index: number): Promise<string> {
  const pdf = openPdf(bytes);
  if ('refused' in pdf) throw new Error('the file could not be opened again');
  const page = pdfium.FPDF_LoadPage(pdf.document, index);
  try {
    for (const quarterTurns of [0, 1, 3, 2]) {
      const { data } = await tesseract.recognize(render(page, quarterTurns), { rotateAuto: true }, { blocks: true });
      const words = wordsOf(data);
      if (words.length === 0) break;
      if (data.confidence >= LEGIBLE) return mendHyphens([pageText(words)]).join('');
    }
    return '';
  } finally {
    pdfium.FPDF_ClosePage(page);
    pdf.close();
  }
}
