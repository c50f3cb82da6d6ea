import { expect, onTestFinished } from 'vitest';
import { cleanTree, hoursAfter, workspace } from '../../conformance/harness.js';
import { FakeGithub } from '../../fakes/github.js';
import { grep } from '../../support/files.js';

export const NOW = new Date('2024-06-01T00:00:00Z');
export const SOON = hoursAfter(NOW, 1);
export const SWEEP = hoursAfter(NOW, 48);

/** A time in January, for data that is there before the first sync. */
export const minute = (count) => new Date(Date.UTC(2024, 0, 1, 0, count));

export const errorsOf = (report) => report.sources.flatMap((source) => source.errors);

/** A fake GitHub with empty repositories of these names, and a tree that syncs from it. */
export async function setUp({ repos = ['larkspur/support'], config = {}, settings = {}, ...options } = {}) {
  const github = Object.assign(await new FakeGithub().start(), options);
  onTestFinished(() => github.server.stop());
  const [repo, other] = repos.map((name) => github.addRepository(name));
  const service = { settings: { apiUrl: github.apiUrl, repos, ...settings }, config, env: github.env, now: NOW };
  const site = workspace('github', service);
  return {
    github,
    server: github.server,
    repo,
    other,
    site,
    /** Syncs, expects no error, and gives the requests that it took. */
    sync: (now = NOW, more = {}) =>
      github.server.during(async () => expect(errorsOf(await site.sync({ now, ...more }))).toEqual([])),
    tickets: () => Object.keys(site.tree()).filter((path) => /\/ticket_/.test(path)),
    has: (text) => grep(site.tree(), text).length > 0,
    expectClean: async (now) => expect(site.tree()).toEqual(await cleanTree('github', service, now)),
  };
}
