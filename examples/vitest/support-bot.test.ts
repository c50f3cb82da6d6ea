import { execFileSync } from 'node:child_process';
import { fixture, withFixtureDirectory } from 'greppable/fixtures';
import { Bash } from 'just-bash';
import { expect, test } from 'vitest';

/** Stands in for your own code: a tool that lists a customer's open tickets. */
async function openTickets(bash: Bash, customerId: string): Promise<string[]> {
  const { stdout } = await bash.exec(`grep -l "status: open" customers/cust_${customerId}/tickets/*`);
  return stdout.split('\n').filter(Boolean);
}

test('finds the one open ticket of a customer that the test spells out', async () => {
  const { files } = await fixture({
    customers: [
      {
        id: '12345',
        plan: 'Enterprise',
        tickets: [
          { number: '7', subject: 'Cannot sign in', resolution: 'Reset the password.' },
          { number: '8', subject: 'Charged twice', status: 'open' },
        ],
      },
    ],
  });

  expect(await openTickets(new Bash({ files, cwd: '/' }), '12345')).toEqual([
    'customers/cust_12345/tickets/ticket_8.md',
  ]);
});

test('reaches the known answers of a made-up company', async () => {
  const { files, answers } = await fixture({ customers: 5, seed: 42 });
  const bash = new Bash({ files, cwd: '/' });

  expect(answers.length).toBeGreaterThan(10);
  for (const { question, answer, commands } of answers) {
    // Give `question` to your agent here, in place of the scripted commands.
    const { stdout } = await bash.exec(commands.join('\n'));
    expect(stdout, question).toContain(answer);
  }
});

test('works with real programs in a temporary directory', () =>
  withFixtureDirectory({ customers: 3 }, ({ dir, customers }) => {
    for (const { taxId, folder } of customers) {
      const found = execFileSync('grep', ['-rlF', taxId, '--include=profile.json', 'customers'], { cwd: dir });
      expect(found.toString().trim()).toBe(`${folder}/profile.json`);
    }
  }));
