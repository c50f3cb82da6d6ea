// A plugin with one connector and one layout: product reviews become tickets, and each gets a one-line file.
import { defineConnector, defineLayout, treePath } from 'greppable';
import { z } from 'zod';

const Review = z.object({
  id: z.string(),
  email: z.string(),
  stars: z.number(),
  text: z.string(),
  at: z.iso.datetime(),
});

const reviews = defineConnector({
  name: 'reviews',
  config: z.strictObject({ maxStars: z.number().default(5) }),

  async *readExport({ input, config }) {
    for await (const file of input.files()) {
      const all = z.array(Review).parse(JSON.parse(await file.text()));
      yield {
        records: all
          .filter(({ stars }) => stars <= config.maxStars)
          .map(({ id, email, stars, text, at }) => ({
            kind: 'ticket',
            id,
            number: `review-${id}`,
            // greppable finds the customer from this address.
            requesterEmail: email,
            subject: `${stars}-star review`,
            description: text,
            status: 'open',
            audience: 'customer',
            createdAt: new Date(at).toISOString(),
          })),
      };
    }
  },
});

const inbox = defineLayout({
  name: 'inbox',
  version: 1,

  render(part) {
    if (part.type !== 'ticket' || part.ticket.source !== 'reviews' || !part.customer) return [];
    const line = JSON.stringify({ customer: part.customer.name, said: part.ticket.description });
    return [{ path: treePath('inbox', part.customer.folder, `${part.name}.json`), content: `${line}\n` }];
  },
});

export default { connectors: [reviews], layouts: [inbox] };
