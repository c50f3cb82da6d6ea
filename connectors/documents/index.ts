import { z } from 'zod';
import { defineConnector } from '../../src/model/connector.js';
import { EXTRACTOR_VERSION } from './jobs.js';

const DocumentsConfig = z.strictObject({
  /** Recognise the text of scanned pages. */
  ocr: z.boolean().default(true),
  /** Copy each PDF into the tree. Secrets in an original cannot be masked. */
  originals: z.boolean().default(true),
});
export type DocumentsConfig = z.infer<typeof DocumentsConfig>;

export const documents = defineConnector({
  name: 'documents',
  config: DocumentsConfig,
  readsFolder: true,
  revision: EXTRACTOR_VERSION,
  async *readExport(context) {
    const { readDocuments } = await import('./read.js');
    yield* readDocuments(context);
  },
});
