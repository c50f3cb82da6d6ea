import { z } from 'zod';
import { listOf } from '../link/rules.js';

/** A regular expression as people write one: bare, or between slashes with flags. */
export function compilePattern(text: string): RegExp {
  const [, source = text, flags = ''] = /^\/(.+)\/([gimsu]*)$/s.exec(text) ?? [];
  return new RegExp(source, `${flags.replace('g', '')}g`);
}

const Pattern = z
  .string()
  .min(1)
  .superRefine((text, context) => {
    try {
      if (compilePattern(text).test('')) context.addIssue({ code: 'custom', message: 'matches empty text; narrow it' });
    } catch (error) {
      context.addIssue({ code: 'custom', message: `is not a regular expression (${(error as Error).message})` });
    }
  });

/** The config's `mask`. */
export const MaskConfig = z.strictObject({
  secrets: z.boolean().default(true),
  emails: z.boolean().default(false),
  phones: z.boolean().default(false),
  patterns: listOf(Pattern).default([]),
});
export type MaskConfig = z.infer<typeof MaskConfig>;
