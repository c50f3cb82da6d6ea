import { looseFieldName } from '../../src/model/fields.js';
import type { RenderSettings, TicketPart, TreeFile } from '../../src/model/layout.js';
import { entriesOf, entriesText } from '../shared/comments.js';
import { bullets, type Entry } from '../shared/field-list.js';
import { frontMatter } from '../shared/front-matter.js';
import { salesPath, ticketPlace } from '../shared/paths.js';
import { oneLine, paragraphs, section } from '../shared/text.js';
import { internalEntries, ticketText } from '../shared/ticket.js';

/** Every ticket has these, or its own file shows them, so alone they are no reason for a file of notes. */
const ROUTINE = /^(?:owner|repository|type|origin|is(?!escalated).*|.*(?:id|date)|contact(?:email|phone|mobile|fax))$/;

function isNoteworthy([label, value]: Entry): boolean {
  if (!value) return false;
  return /__c$/i.test(label) || !(ROUTINE.test(looseFieldName(label)) || value === 'false' || value === '0');
}

/** The whole ticket where the customer's folder does not hold it; otherwise what that file leaves out. */
export function ticketFiles(part: TicketPart, settings: RenderSettings): TreeFile[] {
  const { ticket, customer, name, names } = part;
  const place = ticketPlace(part, settings);
  if (place?.layout === 'sales') return [{ path: place.path, content: ticketText(part, settings, 'staff') }];
  if (!customer) return [];

  const lookup = { names, timezone: settings.timezone };
  const fields = internalEntries(part, lookup);
  const internal = entriesOf(part).filter((entry) => entry.audience !== 'customer');
  if (internal.length === 0 && !fields.some(isNoteworthy)) return [];
  const content = paragraphs(
    frontMatter({
      source: ticket.source,
      id: ticket.id,
      url: ticket.url,
      number: ticket.number,
      customer_id: customer.id,
      customer_name: customer.name,
      ticket: place?.path,
    }),
    `# Internal notes on ticket ${oneLine([ticket.number ?? ticket.id, ticket.subject].filter(Boolean).join(': '))}`,
    section('## Internal comments and email', entriesText(internal, lookup)),
    section('## Fields', bullets(fields)),
  );
  return [{ path: salesPath(customer, 'support', `notes_${name}.md`), content }];
}
