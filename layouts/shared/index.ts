export { frontMatter } from './front-matter.js';
export { inertText, jsonText, oneLine, paragraphs, section } from './text.js';
export { tsv } from './tsv.js';
