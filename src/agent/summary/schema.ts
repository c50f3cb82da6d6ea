import { z } from 'zod';
import { Citation } from '../citations.js';

const Side = z.enum(['internal', 'customer', 'partner']);

/** Tasks and objections keep the field names of Vercel's Sales Call Summary template. */
export const CallSummary = z.object({
  summary: z.string().min(1),
  tasks: z.array(
    z.object({ taskDescription: z.string().min(1), taskOwner: z.string(), ownerCompany: Side, ...Citation.shape }),
  ),
  objections: z.array(
    z.object({
      description: z.string().min(1),
      speaker: z.string(),
      speakerCompany: Side,
      handled: z.boolean(),
      handledAnswer: z.string().describe('Empty if not handled'),
      handledScore: z.number().min(0).max(100).describe('Up to 50 weak, 70 partial, 90 good, 100 fully settled'),
      handledBy: z.string().describe('Empty if not handled'),
      ...Citation.shape,
    }),
  ),
  insights: z.array(z.object({ insight: z.string().min(1), ...Citation.shape })),
});
export type CallSummary = z.infer<typeof CallSummary>;

export const SavedSummary = z.object({
  callId: z.string(),
  model: z.string(),
  /** A digest of everything that the model could read, and of the model and prompt. */
  inputs: z.string(),
  ...CallSummary.shape,
});
export type SavedSummary = z.infer<typeof SavedSummary>;

export const citedItems = ({ tasks, objections, insights }: CallSummary): Citation[] => [
  ...tasks,
  ...objections,
  ...insights,
];

export function withPaths<Summary extends CallSummary>(summary: Summary, change: (path: string) => string): Summary {
  const copy = structuredClone(summary);
  for (const item of citedItems(copy)) item.path = change(item.path);
  return copy;
}
