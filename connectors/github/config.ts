import { z } from 'zod';
import { ApiUrl } from '../shared/request-origin.js';

const RepositoryName = z
  .string()
  .trim()
  .transform((text) => text.replace(/^(?:https?:\/\/)?(?:www\.)?github\.com\/|(?:\.git)?\/?$/gi, ''))
  .pipe(z.string().regex(/^[\w-]+\/(?!\.{1,2}$)[\w.-]+$/, 'is not a repository; write one owner/name per list item'));

const NO_REPOSITORIES = 'must list the repositories to read, such as [example/support]';

export const GithubConfig = z.strictObject({
  repos: z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(RepositoryName, NO_REPOSITORIES).min(1, NO_REPOSITORIES),
  ),
  apiUrl: ApiUrl.default('https://api.github.com'),
});
export type GithubConfig = z.infer<typeof GithubConfig>;
