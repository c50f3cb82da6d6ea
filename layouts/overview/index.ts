import { defineLayout } from '../../src/model/layout.js';
import { guide } from './guide.js';
import { assembleIndex, indexPieces } from './indexes.js';

/** `AGENTS.md` and `index/`, which every tree has. */
export const overview = defineLayout({
  name: 'overview',
  version: 1,
  render: (part, settings) =>
    part.type === 'root' ? [{ path: 'AGENTS.md', content: guide(part, settings) }] : indexPieces(part, settings),
  assemble: assembleIndex,
});
