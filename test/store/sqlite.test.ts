import { join } from 'node:path';
import { openSqliteStore } from '../../src/store/sqlite.js';
import { tempDir } from '../support/files.js';
import { testStore } from './suite.js';

testStore('SQLite', async () => {
  const store = await openSqliteStore(join(tempDir(), 'state.sqlite'));
  return { store, close: () => store.close() };
});
