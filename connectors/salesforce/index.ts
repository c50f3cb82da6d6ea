import { defineConnector } from '../../src/model/connector.js';
import { SalesforceConfig } from './config.js';

export const salesforce = defineConnector({
  name: 'salesforce',
  config: SalesforceConfig,

  async *readExport(context) {
    const { readExport } = await import('./export/reader.js');
    yield* readExport(context);
  },
});
