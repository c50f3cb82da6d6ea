import type { ApiContext, Finding } from '../../src/model/connector.js';
import { GreppableError } from '../../src/model/errors.js';
import { GithubClient, Refused } from './client.js';
import type { GithubConfig } from './config.js';
import { readRepository, requireIssues } from './repository.js';
import { Comments, Issues } from './wire.js';

async function tryRepository(client: GithubClient, name: string): Promise<string> {
  const repository = await readRepository(client, name);
  requireIssues(repository);
  const path = `/repos/${repository.name}/issues`;
  await client.get(client.url(path, { state: 'all', per_page: '1' }), Issues);
  await client.get(client.url(`${path}/comments`, { per_page: '1' }), Comments);
  const renamed = repository.name.toLowerCase() === name.toLowerCase() ? '' : `; it is now ${repository.name}`;
  return `allowed; its issues have the audience "${repository.audience}" unless links say otherwise${renamed}`;
}

export async function check(context: ApiContext<GithubConfig>): Promise<Finding[]> {
  const client = new GithubClient(context);
  const findings: Finding[] = [];
  for (const name of context.config.repos) {
    const subject = `read ${name}`;
    try {
      findings.push({ ok: true, subject, detail: await tryRepository(client, name) });
    } catch (error) {
      if (!(error instanceof GreppableError)) throw error;
      findings.push({ ok: false, subject, detail: error.message });
      // A wrong token or address would fail the rest in the same way.
      if (!(error instanceof Refused)) break;
    }
  }
  return findings;
}
