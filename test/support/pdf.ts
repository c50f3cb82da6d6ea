import { degrees, PDFDocument, PDFHexString, PDFName, StandardFonts } from 'pdf-lib';

/**
 * A PDF with one page for each argument. A page is text (its lines go down the page), a list of
 * `[text, x, y, { size, font, turn }]` with y measured from the top, or `(page, document) => void`.
 */
export async function pdfOf(...pages) {
  const document = await PDFDocument.create({ updateMetadata: false });
  const fonts = new Map();
  for (const content of pages) {
    const page = document.addPage([612, 792]);
    if (typeof content === 'function') {
      await content(page, document);
      continue;
    }
    const items = typeof content === 'string' ? linesAt(content.split('\n'), 50, 60) : content;
    for (const [text, x, y, { size = 10, font = StandardFonts.Helvetica, turn = 0 } = {}] of items) {
      if (!fonts.has(font)) fonts.set(font, await document.embedFont(font));
      page.drawText(text, { x, y: 792 - y, size, font: fonts.get(font), rotate: degrees(turn) });
    }
  }
  return Buffer.from(await document.save());
}

/** Items for `pdfOf`, one under another. */
export const linesAt = (lines, x, y, { pitch = 12, ...style } = {}) =>
  lines.map((line, index) => [line, x, y + index * pitch, style]);

/** Breaks text into lines of at most `width` characters. */
export function wrap(text, width) {
  const lines = [];
  for (const word of text.split(' ')) {
    if (lines.length > 0 && `${lines.at(-1)} ${word}`.length <= width) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** A page for `pdfOf` in any script, each line given as it stands from left to right. The glyphs are stand-ins. */
export const inAnyScript = (lines) => (page, document) => {
  const characters = [...new Set(lines.join(''))];
  const hex = (number, digits) => number.toString(16).padStart(digits, '0');
  const code = (character) => hex(65 + characters.indexOf(character), 2);
  const map = characters.map((character) => `<${code(character)}> <${hex(character.codePointAt(0), 4)}>`);
  const { context } = document;
  const stream = (text) => context.register(context.stream(text));
  const font = context.obj({
    Type: 'Font',
    Subtype: 'Type1',
    BaseFont: 'Courier',
    ToUnicode: stream(`begincmap\n${map.length} beginbfchar\n${map.join('\n')}\nendbfchar\nendcmap`),
  });
  page.node.setFontDictionary(PDFName.of('Any'), context.register(font));
  const shown = lines.map((line) => `${PDFHexString.of([...line].map(code).join(''))} Tj 0 -40 Td`);
  page.node.addContentStream(stream(`BT /Any 10 Tf 50 700 Td ${shown.join(' ')} ET`));
};

/** A page for `pdfOf` that is only a picture of another PDF's first page, as a scanner would make it. */
export const scanOf =
  (original, { quarterTurns = 0, lean = 0 } = {}) =>
  async (page, document) => {
    const { memoryAt, openPdf, pdfium } = await import('../../connectors/documents/pdf/engine.js');
    const [width, height] = quarterTurns % 2 ? [1584, 1224] : [1224, 1584];
    const pdf = openPdf(original);
    const source = pdfium.FPDF_LoadPage(pdf.document, 0);
    const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, 1, 0, 0);
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff);
    pdfium.FPDF_RenderPageBitmap(bitmap, source, 0, 0, width, height, quarterTurns, 0);
    const image = document.context.flateStream(memoryAt(pdfium.FPDFBitmap_GetBuffer(bitmap), width * height), {
      Subtype: 'Image',
      Width: width,
      Height: height,
      BitsPerComponent: 8,
      ColorSpace: 'DeviceGray',
    });
    pdfium.FPDFBitmap_Destroy(bitmap);
    pdfium.FPDF_ClosePage(source);
    pdf.close();
    page.setSize(width / 2, height / 2);
    page.node.setXObject(PDFName.of('Scan'), document.context.register(image));
    const [cos, sin] = [Math.cos((lean * Math.PI) / 180), Math.sin((lean * Math.PI) / 180)];
    const matrix = [width * cos, width * sin, -height * sin, height * cos, 0, 0].map((value) => (value / 2).toFixed(2));
    page.node.addContentStream(
      document.context.register(document.context.stream(`q ${matrix.join(' ')} cm /Scan Do Q`)),
    );
  };

/** A PDF that asks for a password. No password opens it. */
export function lockedPdf() {
  return pdfOf((_, { context }) => {
    const key = PDFHexString.of('ab'.repeat(32));
    context.trailerInfo.ID = context.obj([key, key]);
    context.trailerInfo.Encrypt = context.register(
      context.obj({ Filter: 'Standard', V: 1, R: 2, O: key, U: key, P: -4 }),
    );
  });
}
