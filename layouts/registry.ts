import type { Layout } from '../src/model/layout.js';
import { documents } from './documents/index.js';
import { sales } from './sales/index.js';
import { sql } from './sql/index.js';
import { support } from './support/index.js';

export { overview } from './overview/index.js';

/** The layouts that the config's `layouts` can name. `overview` is always on. */
export const layouts: Layout[] = [support, sales, documents, sql];
