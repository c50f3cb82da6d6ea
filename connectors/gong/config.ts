import { z } from 'zod';
import { ApiUrl } from '../shared/request-origin.js';

export const GongConfig = z.strictObject({
  apiUrl: ApiUrl.default('https://api.gong.io'),
  workspaceId: z
    .string({ error: 'expected the id in quotes, because a number this long loses its last digits' })
    .min(1)
    .optional(),
  /** A call appears only once it is processed, under its start time, so each sync reads this far back again. */
  lookbackDays: z.number().positive().max(36_500).default(7),
  /** Gong allows 3 for the whole company. */
  requestsPerSecond: z.int().positive().default(3),
});
export type GongConfig = z.infer<typeof GongConfig>;
