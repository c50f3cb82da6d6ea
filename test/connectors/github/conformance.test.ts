import { testConnector } from '../../conformance/suite.js';
import { FakeGithub } from '../../fakes/github.js';

testConnector('github', async () => {
  const github = await new FakeGithub().start();
  github.pageSize = 3;
  const [support, docs] = ['larkspur/support', 'larkspur/docs'].map((name) => github.addRepository(name));
  const user = github.addUser('dana', 'dana@acme.example');
  support.open('2024-01-01', 'Login loops', { user, state: 'closed' });
  support.open('2024-01-02', 'Export is slow');
  support.openPull('2024-01-03', 'Speed up the export');
  support.open('2024-01-04', 'Invoice is wrong', { user });
  for (const number of [1, 2, 3, 4]) support.comment(number, `2024-02-0${number}`, `Reply number ${number}`, { user });
  docs.open('2024-03-01', 'A typo in the guide');
  return {
    server: github.server,
    settings: { apiUrl: github.apiUrl, repos: [support.name, docs.name] },
    env: github.env,
    now: new Date('2024-06-01'),
    expected: ['Login loops', 'Invoice is wrong', 'Reply number 4', 'A typo in the guide', 'dana@acme.example'],
    secrets: () => Object.values(github.env),
    edit: (at) => support.edit(1, at, { title: 'Login loops on Safari' }).title,
    remove: () => {
      support.delete(2);
      return 'Export is slow';
    },
    expireToken: () => {
      github.revoked = true;
    },
  };
});
