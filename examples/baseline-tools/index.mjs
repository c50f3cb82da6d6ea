// Seven overlapping tools, as they grow when each need gets its own. A baseline to measure against, not a model to copy:
//   greppable eval --intent support --tools examples/baseline-tools/index.mjs
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tool } from 'ai';
import { z } from 'zod';

const MOST_RESULTS = 20;

function readIndex(tree, name) {
  const [header, ...lines] = readFileSync(join(tree, 'index', name), 'utf8').split('\n');
  const columns = header.split('\t');
  return lines
    .filter(Boolean)
    .map((line) => Object.fromEntries(line.split('\t').map((cell, at) => [columns[at], cell])));
}

export default function baselineTools({ tree }) {
  const customers = readIndex(tree, 'customers.tsv');
  const contacts = readIndex(tree, 'contacts.tsv');
  const read = (...path) => readFileSync(join(tree, ...path), 'utf8');
  const exists = (...path) => existsSync(join(tree, ...path));

  function user({ id, name, email, customer_id }) {
    const { name: company, plan, tax_id } = customers.find((customer) => customer.id === customer_id) ?? {};
    return { id, name, email, account_id: customer_id, company, plan, tax_id };
  }

  function users(matches) {
    const found = contacts.map(user).filter(matches);
    if (found.length === 0) throw new Error('No user found.');
    return found.slice(0, MOST_RESULTS);
  }

  function account(id) {
    const row = customers.find((customer) => customer.id === id);
    if (!row?.folder) throw new Error('Invalid argument: that is not an account id.');
    const { invoices = [] } = exists(row.folder, 'billing.json') ? JSON.parse(read(row.folder, 'billing.json')) : {};
    const ticketFiles = exists(row.folder, 'tickets') ? readdirSync(join(tree, row.folder, 'tickets')) : [];
    const tickets = ticketFiles.map((name) => read(row.folder, 'tickets', name));
    return { id, name: row.name, plan: row.plan, status: row.status, tax_id: row.tax_id, invoices, tickets };
  }

  return {
    get_user_by_id: tool({
      description: 'Get a user by id. Returns id, name, email, account_id, company, plan and tax_id.',
      inputSchema: z.object({ user_id: z.string() }),
      execute: ({ user_id }) => users(({ id }) => id === user_id)[0],
    }),
    get_user_by_email: tool({
      description:
        'Look up a user from an email address. Returns id, name, email, account_id, company, plan and tax_id.',
      inputSchema: z.object({ email: z.string() }),
      execute: ({ email }) => users((found) => found.email.toLowerCase() === email.toLowerCase())[0],
    }),
    find_customer_by_tax_id: tool({
      description:
        "Find customers by their company's tax id. Returns id, name, email, account_id, company, plan and tax_id.",
      inputSchema: z.object({ tax_id: z.string() }),
      execute: ({ tax_id }) => users((found) => found.tax_id === tax_id),
    }),
    search: tool({
      description: 'Free-text search across users. Returns id, name, email and account_id.',
      inputSchema: z.object({ query: z.string() }),
      execute: ({ query }) =>
        users((found) => Object.values(found).join(' ').toLowerCase().includes(query.toLowerCase())).map(
          ({ id, name, email, account_id }) => ({ id, name, email, account_id }),
        ),
    }),
    get_account: tool({
      description: 'Get an account. Returns id, name, plan, status, tax_id and tickets.',
      inputSchema: z.object({ account_id: z.string() }),
      execute: ({ account_id }) => ({ ...account(account_id), invoices: undefined }),
    }),
    get_account_v2: tool({
      description: 'Get account details. Returns id, name, plan, status and invoices.',
      inputSchema: z.object({ id: z.string() }),
      execute: ({ id }) => ({ ...account(id), tax_id: undefined, tickets: undefined }),
    }),
    export_user_data: tool({
      description: 'Export everything that is held about a user, for a privacy request.',
      inputSchema: z.object({ user_id: z.string() }),
      execute: ({ user_id }) => {
        const [found] = users(({ id }) => id === user_id);
        return { user: found, account: account(found.account_id) };
      },
    }),
  };
}
