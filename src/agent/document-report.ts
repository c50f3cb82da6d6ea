import { z } from 'zod';
import { Quote } from './citations.js';
import { markdownLine, section } from './text.js';

export const DocumentReport = z.object({
  summary: z.string().min(1),
  terms: z.array(
    z.object({
      name: z.string().min(1).describe('In snake_case, such as governing_law'),
      value: z.union([z.string(), z.number(), z.boolean()]).nullable().describe('null when not found'),
      evidence: z.array(Quote).describe('Required for a value'),
    }),
  ),
  risks: z.array(
    z.object({
      level: z.enum(['high', 'medium', 'low']),
      description: z.string().min(1),
      evidence: z.array(Quote).describe('Empty only when the risk is something that the document lacks'),
    }),
  ),
});
export type DocumentReport = z.infer<typeof DocumentReport>;

type Evidence = Quote & { page: number; ocr?: true };

const PAGE_MARKER = /^=== page (\d+)( \(OCR\))? ===$/;
const CAVEAT = 'Written by a model. Its quotes were checked against the text; its reading of them was not.\n';

/** The page comes from the text's markers, not from the model. */
function located(cited: Quote, lines: readonly string[]): Evidence {
  const marker = PAGE_MARKER.exec(lines.findLast((text, at) => at < cited.line && PAGE_MARKER.test(text)) ?? '');
  return { quote: cited.quote, page: Number(marker?.[1] ?? 1), line: cited.line, ...(marker?.[2] && { ocr: true }) };
}

function quotes(evidence: Evidence[]): string {
  return evidence
    .map(({ quote, page, line, ocr }) => `"${quote}" (page ${page}${ocr ? ', OCR' : ''}, line ${line})`)
    .join(' ');
}

/** The three files of `documents/analysis/<document>/`. A term has the same keys as one that the rules found. */
export function reportFiles(name: string, report: DocumentReport, lines: readonly string[]): Record<string, string> {
  const locate = (evidence: Quote[]): Evidence[] => evidence.map((cited) => located(cited, lines));
  const terms = report.terms.map(({ name, value, evidence }) => ({ name, value, evidence: locate(evidence) }));
  const findings = terms.map(({ name, value, evidence }) => [
    name,
    { status: value === null ? 'not_found' : 'found', value, evidence },
  ]);
  const termLines = terms.map(({ name, value, evidence }) => `${name}: ${value ?? 'not found'} ${quotes(evidence)}`);
  const riskLines = report.risks.map(
    ({ level, description, evidence }) => `(risk: ${level}) ${description} ${quotes(locate(evidence))}`,
  );
  return {
    'summary.md': [
      `# ${markdownLine(`Summary of ${name}`)}\n`,
      CAVEAT,
      `${markdownLine(report.summary)}\n`,
      section('Terms', termLines),
    ].join('\n'),
    'key_terms.json': `${JSON.stringify({ terms: Object.fromEntries(findings) }, null, 2)}\n`,
    'risk_assessment.md': [`# ${markdownLine(`Risks in ${name}`)}\n`, CAVEAT, section('Risks', riskLines)].join('\n'),
  };
}
