import { defineConnector } from '../../src/model/connector.js';
import { GithubConfig } from './config.js';

export const github = defineConnector({
  name: 'github',
  config: GithubConfig,
  credentials: {
    secrets: ['GITHUB_TOKEN'],
    present: (env) => Boolean(env.GITHUB_TOKEN?.trim()),
    hint: 'GITHUB_TOKEN',
  },
  async *pull(context) {
    yield* (await import('./pull.js')).pull(context);
  },
  check: async (context) => (await import('./check.js')).check(context),
});
