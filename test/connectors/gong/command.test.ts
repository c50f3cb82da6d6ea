import { expect, it, onTestFinished } from 'vitest';
import { FakeGong } from '../../fakes/gong.js';
import { greppable } from '../../support/cli.js';
import { readTree, tempDir, writeFiles } from '../../support/files.js';

it('shows no credential in its output, tree or state, even when the server quotes it', async () => {
  const gong = await new FakeGong().start();
  onTestFinished(() => gong.server.stop());
  const cwd = writeFiles(tempDir(), { 'greppable.yaml': { sources: { gong: gong.service.settings } } });

  const accepted = await greppable(['sync'], { cwd, env: gong.env });
  gong.revoked = true;
  const refused = await greppable(['sync', '--json'], { cwd, env: gong.env });

  expect([accepted.status, refused.status]).toEqual([0, 1]);
  expect(refused.stdout).toContain('Validate credentials failed');
  const files = Object.entries(readTree(cwd)).map(([path, content]) =>
    path.endsWith('.sqlite') ? Buffer.from(content, 'base64').toString('latin1') : content,
  );
  const everything = JSON.stringify([accepted, refused, files]);
  expect(everything).toContain('We are also trying Zenflow.');
  for (const secret of [...Object.values(gong.env), gong.basic, 'Strictly between us']) {
    expect(everything.includes(secret), secret).toBe(false);
  }
});
