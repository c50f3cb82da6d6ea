import { z } from 'zod';
import { Audience } from '../model/records.js';
import { longSalesforceId } from '../model/salesforce-id.js';
import { CUSTOMER_PLACEHOLDER } from './patterns.js';

const Word = z.union([z.string().trim().min(1), z.number().transform(String), z.boolean().transform(String)], {
  error: 'expected text; put a value that starts with # in quotes',
});

/** One value is as good as a list of one. */
export function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

const Entry = z.strictObject({ match: Word, customer: Word.optional(), audience: Audience.optional() });
export type Entry = z.infer<typeof Entry>;

const placeholders = (entry: Entry): number => entry.match.split(CUSTOMER_PLACEHOLDER).length - 1;

const Linking = Entry.refine((entry) => placeholders(entry) + (entry.customer ? 1 : 0) === 1, {
  error: `needs either a "customer" key or one ${CUSTOMER_PLACEHOLDER} in its "match"`,
});

/** An entry with no customer only sets the audience. */
const LinkingOrAudience = Entry.refine(
  (entry) => placeholders(entry) + (entry.customer ? 1 : 0) === 1 || (entry.audience && placeholders(entry) === 0),
  {
    error: `needs a "customer" key, one ${CUSTOMER_PLACEHOLDER} in its "match", or an "audience"`,
  },
);

/** The config's `links`. */
export const LinkEntries = z.strictObject({
  channels: listOf(Linking).default([]),
  uploads: listOf(Linking).default([]),
  labels: listOf(Linking).default([]),
  repos: listOf(LinkingOrAudience).default([]),
  tickets: listOf(LinkingOrAudience).default([]),
  calls: listOf(Linking).default([]),
  domains: listOf(Linking).default([]),
});

export type LinkList = keyof z.infer<typeof LinkEntries>;

/** The config's `customers`. */
export const CustomerRules = z.strictObject({
  where: z.record(z.string(), listOf(Word)).default({}),
  merge: z
    .array(z.array(Word.transform((id) => (id.includes('.') ? id.toLowerCase() : longSalesforceId(id)))).min(2))
    .default([])
    .superRefine((groups, context) => {
      const met = new Set<string>();
      for (const [index, group] of groups.entries()) {
        for (const id of new Set(group)) {
          if (met.has(id))
            context.addIssue({ code: 'custom', path: [index], message: `${id} is in two groups; join them` });
          met.add(id);
        }
      }
    }),
  rollUp: z.literal('parent').optional(),
});

/** Everything in the config that decides who a record belongs to. */
export interface LinkRules {
  ownDomains: string[];
  links: z.infer<typeof LinkEntries>;
  customers: z.infer<typeof CustomerRules>;
  /** The account field that names a customer's folder. */
  idField: string | undefined;
}
