import { defineLayout } from '../../src/model/layout.js';
import { documentPaths } from './paths.js';

export const documents = defineLayout({
  name: 'documents',
  version: 1,
  render(part, settings) {
    if (part.type !== 'document' || settings.originals !== 'copied') return [];
    const { original } = documentPaths(part, settings);
    return original ? [{ path: original, content: { blob: part.document.digest } }] : [];
  },
});
