import { compile } from 'html-to-text';
import { cleanText } from './values.js';

const headings = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } }));

const convert = compile({
  wordwrap: false,
  // Deeper markup would overflow the stack; the library marks what it leaves out with an ellipsis.
  limits: { maxDepth: 400 },
  selectors: [
    ...headings,
    { selector: 'img', format: 'skip' },
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
    // Email is laid out in tables: a row becomes a line, and no cell is padded or wrapped.
    { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { prefix: ' ', suffix: ' ' } })),
  ],
});

export const htmlToText = (html: string): string => cleanText(convert(html)).replaceAll('\u00a0', ' ').trim();

/** An export does not say which custom fields are rich text, but the editor opens each with one of these. */
export const isRichText = (text: string): boolean => /^<(?:p|div|ul|ol|span|b|strong|table|h[1-6])[ >]/i.test(text);
