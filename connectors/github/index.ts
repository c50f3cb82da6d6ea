import { z } from 'zod';
import { defineConnector } from '../../src/model/connector.js';

export const github = defineConnector({
  name: 'github',
  config: z.strictObject({ repos: z.array(z.string()).default([]), apiUrl: z.url().optional() }),
});
