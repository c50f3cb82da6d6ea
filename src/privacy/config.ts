import { z } from 'zod';
import { normalEmail } from '../link/domains.js';
import { nameKey } from '../link/names.js';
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

export const Email = z
  .string()
  .transform((text) => normalEmail(/<([^<>]*)>\s*$/.exec(text)?.[1] ?? text).replace(/^mailto:/, ''))
  .refine((text) => /^[^\s@,;]+@[^\s@,;]+\.[^\s@,;]+$/.test(text), 'is not one email address');

const CustomerName = z
  .union([z.string().trim(), z.number().transform(String)], { error: 'expected an id, a domain or a name' })
  .refine((text) => nameKey(text) !== '', 'is not an id, a domain or a name');

/** The config's `exclude`. */
export const ExcludeConfig = z.strictObject({
  customers: listOf(CustomerName).default([]),
  emails: listOf(Email).default([]),
});
