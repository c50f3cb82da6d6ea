import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sync } from '../../../src/index.js';
import { grep, readTree, tempDir, writeFiles } from '../../support/files.js';
import { lockedPdf, pdfOf } from '../../support/pdf.js';

it('follows a configured folder through a rename, past a locked file', async () => {
  const pdf = await pdfOf('Pay within thirty days.');
  const cwd = writeFiles(tempDir(), { 'uploads/a.pdf': pdf, 'uploads/locked.pdf': await lockedPdf() });
  const run = () => sync({ cwd, config: { sources: { documents: { path: 'uploads' } } } });
  expect((await run()).sources).toMatchObject([{ read: 2, changed: 2, skipped: 0 }]);

  renameSync(join(cwd, 'uploads/a.pdf'), join(cwd, 'uploads/b.pdf'));
  expect((await run()).sources).toMatchObject([{ changed: 1, unchanged: 1, deleted: 1 }]);
  const tree = readTree(join(cwd, 'output'));
  expect(grep(tree, 'thirty days')).toContain('documents/extracted/b.txt:Pay within thirty days.');
  expect(tree['documents/uploaded/b.pdf']).toBe(pdf.toString('base64'));
  expect(Object.keys(tree).filter((path) => /\/a[./]/.test(path))).toEqual([]);
  expect(tree['index/documents.tsv']).toContain('locked with a password');
});
