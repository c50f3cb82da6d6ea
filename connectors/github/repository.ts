import type { Audience } from '../../src/model/records.js';
import { type GithubClient, Refused } from './client.js';
import { Repository as Wire } from './wire.js';

export interface Repository {
  id: string;
  /** `owner/name` as it is now, which may not be what the config says. */
  name: string;
  url: string | null;
  audience: Audience;
  hasIssues: boolean;
}

export async function readRepository(client: GithubClient, name: string): Promise<Repository> {
  const { data, headers } = await client.get(client.url(`/repos/${name}`), Wire);
  // "Public" on a company's own server means open to its staff.
  const ownServer = 'x-github-enterprise-version' in headers;
  const isPublic = data.private === false && (data.visibility ?? 'public') === 'public' && !ownServer;
  return {
    id: String(data.id),
    name: data.full_name,
    url: data.html_url ?? null,
    audience: isPublic ? 'customer' : 'internal',
    hasIssues: data.has_issues ?? true,
  };
}

/** With issues turned off, GitHub answers for each one as if it had been deleted. */
export function requireIssues({ hasIssues }: Repository): void {
  if (hasIssues) return;
  throw new Refused('its issues are turned off. Turn them on, or take it out of repos. Nothing was removed.', 410);
}
