import { createRequire } from 'node:module';

/** Kysely is 264 files, which Node loads in half the time as CommonJS, and every thread of every sync loads it. */
const kysely = createRequire(import.meta.url)('kysely') as typeof import('kysely');

export const { CompiledQuery, Kysely, PostgresDialect, SqliteDialect, sql } = kysely;
