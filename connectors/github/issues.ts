import type { ApiContext, Batch } from '../../src/model/connector.js';
import type { RecordRef, SourceRecord } from '../../src/model/records.js';
import { type GithubClient, isAbsent } from './client.js';
import { ticketId, toComment, toTicket } from './mapping.js';
import { type ChangedPage, changedSince, PER_PAGE, pages } from './paging.js';
import { People } from './people.js';
import type { Repository } from './repository.js';
import { type Comment, Comments, Issue, Issues } from './wire.js';

/** One repository's issues and comments, at GitHub and in the store. */
export class IssueTracker {
  private readonly path: string;
  private readonly people: People;

  constructor(
    readonly context: ApiContext<unknown>,
    readonly client: GithubClient,
    readonly repository: Repository,
  ) {
    this.path = `/repos/${repository.name}/issues`;
    this.people = new People(context, client);
  }

  /** Pull requests are among them. */
  changedIssues(from: string | undefined): AsyncIterable<ChangedPage<Issue>> {
    return changedSince(this.client, { path: this.path, query: { state: 'all' }, shape: Issues }, from);
  }

  changedComments(from: string | undefined): AsyncIterable<ChangedPage<Comment>> {
    return changedSince(this.client, { path: `${this.path}/comments`, shape: Comments }, from);
  }

  /** `undefined` when it was deleted or transferred. A transfer is a redirect, so the answer is another repository's. */
  async find(number: number): Promise<Issue | undefined> {
    const issue = await this.client.find(`${this.path}/${number}`, Issue);
    if (issue?.number !== number) return undefined;
    return !issue.repository_url || this.isAt(`${issue.repository_url}/issues/${number}`, number) ? issue : undefined;
  }

  private isAt(url: string, number: number): boolean {
    return url.toLowerCase().endsWith(`${this.path}/${number}`.toLowerCase());
  }

  isWanted(issue: Issue): boolean {
    return issue.updated_at >= (this.context.since ?? '');
  }

  async records(issues: readonly Issue[], comments: readonly Comment[] = []): Promise<SourceRecord[]> {
    return [
      ...(await this.people.of([...issues, ...comments])),
      ...issues.map((issue) => toTicket(this.repository, issue)),
      ...comments.map((comment) => toComment(this.repository, comment)),
    ];
  }

  async storedComments(number: number): Promise<RecordRef[]> {
    const partOf = { kind: 'ticket', id: ticketId(this.repository, number) } as const;
    const refs: RecordRef[] = [];
    for await (const { kind, id } of this.context.stored.list({ kind: 'comment', partOf })) refs.push({ kind, id });
    return refs;
  }

  /** Reads a thread anew if it has not the length that GitHub gives: the only sign of a deleted comment. */
  async *mendThread(number: number, length: number | undefined): AsyncGenerator<Batch> {
    const stored = await this.storedComments(number);
    if (length === undefined || stored.length === length) return;

    const comments = new Map<string, Comment>();
    const unseen = (): RecordRef[] => stored.filter(({ id }) => !comments.has(id));
    const read = async (): Promise<number> => {
      const first = this.client.url(`${this.path}/${number}/comments`, { per_page: PER_PAGE });
      let count = 0;
      for await (const { data } of pages(this.client, first, Comments)) {
        for (const comment of data) comments.set(toComment(this.repository, comment).id, comment);
        count++;
      }
      return count;
    };
    try {
      // A deletion between two pages hides a living comment, so one reading of several pages proves no absence.
      if ((await read()) > 1 && unseen().length > 0) await read();
    } catch (error) {
      // The issue itself has just gone, which is for a sweep to settle.
      if (isAbsent(error)) return;
      throw error;
    }
    // Transferred since it was listed: these carry a number that means another issue here.
    if ([...comments.values()].some((comment) => !this.isAt(comment.issue_url, number))) return;
    yield { records: await this.records([], [...comments.values()]), deleted: unseen() };
  }
}
