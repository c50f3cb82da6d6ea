import { type Command, InvalidArgumentError, Option } from 'commander';
import type { FixtureRequest } from '../../fixtures/command.js';

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number, in digits alone.');
  return Number(text);
}

export function register(program: Command): void {
  program
    .command('fixtures')
    .description('make up a company, for tests and demos')
    .requiredOption('--out <dir>', 'a new or empty folder, or an earlier fixture to replace')
    .option('--customers <n>', 'how many customers', wholeNumber, 5)
    .option('--seed <seed>', 'the same seed gives the same bytes', '1')
    .option('--days <d>', 'play the same company this many days further', wholeNumber, 0)
    .addOption(
      new Option('--as <form>', "the tree, or the vendors' export files with a config")
        .choices(['tree', 'exports'])
        .default('tree'),
    )
    .option('--answers <file>', 'write questions with their answers, outside the tree')
    .option('--sql', 'add the sql layout and questions about totals')
    .option('--json', 'print the result as JSON')
    .action(async (request: FixtureRequest & { json?: boolean }) => {
      const { makeFixture, describeFixture } = await import('../../fixtures/command.js');
      const made = await makeFixture(request);
      console.log(request.json ? JSON.stringify(made, null, 2) : describeFixture(request, made));
    });
}
