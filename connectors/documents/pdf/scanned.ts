import { floatAt, pdfium, SCRATCH } from './engine.js';

const PATH = 2;
const IMAGE = 3;
const GROUP = 5;
/** More than a scanner's stamp, a fax header or a signing service's envelope id. */
const STAMP_CHARACTERS = 400;
/** Text that was turned into outlines is drawn as this many shapes or more. */
const OUTLINE_SHAPES = 100;

interface Drawing {
  imageArea: number;
  shapes: number;
}

function areaOf(object: number): number {
  if (!pdfium.FPDFPageObj_GetBounds(object, SCRATCH, SCRATCH + 4, SCRATCH + 8, SCRATCH + 12)) return 0;
  return Math.abs((floatAt(2) - floatAt(0)) * (floatAt(3) - floatAt(1)));
}

function measure(object: number, scale: number, drawing: Drawing): void {
  const type = pdfium.FPDFPageObj_GetType(object);
  if (type === IMAGE) drawing.imageArea += areaOf(object) * scale;
  if (type === PATH) drawing.shapes += Math.max(1, pdfium.FPDFPath_CountSegments(object) / 20);
  if (type !== GROUP) return;
  pdfium.FPDFPageObj_GetMatrix(object, SCRATCH);
  const inner = scale * Math.abs(floatAt(0) * floatAt(3) - floatAt(1) * floatAt(2));
  const count = pdfium.FPDFFormObj_CountObjects(object);
  for (let index = 0; index < count; index++) measure(pdfium.FPDFFormObj_GetObject(object, index), inner, drawing);
}

/** Whether a page shows words that its `characters` of real text cannot account for. */
export function looksScanned(page: number, characters: number): boolean {
  if (characters > STAMP_CHARACTERS) return false;
  const drawing = { imageArea: 0, shapes: 0 };
  const count = pdfium.FPDFPage_CountObjects(page);
  for (let index = 0; index < count; index++) measure(pdfium.FPDFPage_GetObject(page, index), 1, drawing);
  const covered = drawing.imageArea / (pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page));
  return characters === 0 ? covered > 0.02 || drawing.shapes >= OUTLINE_SHAPES : covered > 0.4;
}
