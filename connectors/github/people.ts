import type { ApiContext } from '../../src/model/connector.js';
import type { RecordOf } from '../../src/model/records.js';
import { type GithubClient, Refused } from './client.js';
import { authorOf, toPerson } from './mapping.js';
import { type Comment, type Issue, Profile, type User } from './wire.js';

const REFRESH_DAYS = 30;

type Lookup = { email: string | null; at: string };

/** The authors of issues and comments. Only an issue's author can link it, so only theirs is an email worth a request. */
export class People {
  constructor(
    private readonly context: ApiContext<unknown>,
    private readonly client: GithubClient,
  ) {}

  async of(posts: readonly (Issue | Comment)[]): Promise<RecordOf<'person'>[]> {
    const people = new Map<number, RecordOf<'person'>>();
    for (const post of posts) {
      const author = authorOf(post);
      if (!author) continue;
      const person = { ...people.get(author.id), ...toPerson(author, post) };
      if ('number' in post && author.type !== 'Bot' && !('email' in person)) person.email = await this.email(author);
      people.set(author.id, person);
    }
    return [...people.values()];
  }

  private async email(author: User): Promise<string | null> {
    const { cache, now, sweep, warn } = this.context;
    const key = `user:${author.id}`;
    const known = (await cache.get(key)) as Lookup | undefined;
    if (known && !(sweep && now.getTime() - Date.parse(known.at) > REFRESH_DAYS * 86_400_000)) return known.email;

    let email = known?.email ?? null;
    try {
      const profile = await this.client.find(`/users/${encodeURIComponent(author.login)}`, Profile);
      // A login that was given up may be someone else's by now.
      if (profile?.id === author.id) email = profile.email || null;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      warn(`user profiles cannot be read (HTTP ${error.status}), so some issues are not linked by email.`);
    }
    await cache.set(key, { email, at: now.toISOString() });
    return email;
  }
}
