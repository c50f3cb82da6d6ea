import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type Config, isUrl } from '../config/load.js';
import { sha256, shortHash } from '../model/digest.js';
import { UsageError } from '../model/errors.js';
import { placeOf } from '../store/postgres.js';

const { version } = createRequire(import.meta.url)('greppable/package.json') as { version: string };

/** A tenant is a state, so its name is the same wherever its config lies. */
export function tenantOf({ state, file }: Config): string {
  if (!isUrl(state)) {
    throw new UsageError(
      `${file ?? 'The config'} needs "state: postgres://user@host/database" to run on a cluster. "greppable state copy" moves a state there.`,
    );
  }
  const { host, pathname } = new URL(state);
  const { schema } = placeOf(state, {});
  return `${pathname.replace(/\W/g, '')}-${schema}-${shortHash(`${host}${pathname}/${schema}`)}`;
}

/** Workers that differ in this would render parts of one tree differently. */
export function configDigest({ file }: Config): string {
  return sha256(`${version}\n${file ? readFileSync(file, 'utf8').replaceAll('\r\n', '\n') : ''}`);
}
