import type { TreeFile } from '../../src/model/layout.js';
import { paragraphs, section } from '../shared/text.js';
import { TABLES, type Table } from './tables.js';

export function definition(name: string, { columns }: Table): string {
  return `CREATE TABLE ${name} (${columns.map(([column, type]) => `${column} ${type}`).join(', ')})`;
}

function joins(name: string): string[] {
  const all = Object.keys(TABLES).flatMap((table) =>
    table === 'customers' ? [] : [`${table}.customer_id = customers.id`],
  );
  return [...all, 'calls.opportunity_id = opportunities.id'].filter((join) => join.includes(`${name}.`));
}

/** A page for each table. Every column's line names its table, so that a grep hit stands alone. */
export function schemaFiles(): TreeFile[] {
  return Object.entries<Table>(TABLES).map(([name, table]) => ({
    path: `sql/schema/${name}.md`,
    content: paragraphs(
      `# Table ${name}`,
      `${table.about} Query it with \`sqlite3 sql/catalog.sqlite\`. An unknown value is NULL.`,
      section(
        '## Columns',
        table.columns.map(([column, type, meaning]) => `- ${name}.${column} (${type}): ${meaning}`).join('\n'),
      ),
      section(
        '## Joins',
        joins(name)
          .map((join) => `- ${join}`)
          .join('\n'),
      ),
      section(
        '## Examples',
        table.examples.map(([question, query]) => `\`\`\`sql\n-- ${question}\n${query}\n\`\`\``).join('\n\n'),
      ),
    ),
  }));
}
