import type { Command } from 'commander';
import type { Reply } from '../../agent/ask.js';
import { singleLine } from '../../agent/text.js';
import { UsageError } from '../../model/errors.js';
import {
  type AgentFlags,
  NO_TRACES,
  runnerFor,
  TRACES,
  toolboxOptions,
  traceFor,
  withBudgetOptions,
  withScopeOptions,
} from '../agent-options.js';
import { addCommand, configFor, JSON_OUTPUT, TREE } from '../options.js';
import { plural, print, printJson, printNote } from '../output.js';

function replyText({ answer, citations, queries }: Reply): string {
  const evidence = [
    ...citations.map(({ path, line, quote }) => `${path}:${line}: ${quote}`),
    ...queries.map(({ sql, result }) => `${sql} -> ${result}`),
  ].map((line) => `  ${singleLine(line)}`);
  return [answer.trim(), '', evidence.length > 0 ? 'Evidence:' : 'No evidence was found.', ...evidence].join('\n');
}

export function register(program: Command): void {
  const command = addCommand(
    program,
    'ask <question...>',
    'have the model answer from the tree, with checked citations',
  );
  withBudgetOptions(withScopeOptions(command.option(...TREE)))
    .option(...TRACES)
    .option(...NO_TRACES)
    .option(...JSON_OUTPUT)
    .action(async (words: string[], flags: AgentFlags) => {
      const question = words.join(' ').trim();
      if (question === '') throw new UsageError('The question is empty.');
      const config = await configFor(flags);
      const trace = await traceFor(config, flags);
      const runner = await runnerFor(config, flags, trace);
      const [{ ask }, { openToolbox }] = await Promise.all([
        import('../../agent/ask.js'),
        import('../../agent/tools/toolbox.js'),
      ]);

      const { answer, failure, ...usage } = await ask(question, openToolbox(toolboxOptions(config, flags)), runner);
      if (flags.json) printJson({ ...answer, error: failure?.message, run: trace.run, ...usage });
      else {
        if (answer) print(replyText(answer));
        const tokens = plural(usage.inputTokens + usage.outputTokens, 'token');
        printNote(`Run ${trace.run}: ${plural(usage.steps, 'step')}, ${tokens}.`);
      }
      if (failure) throw failure;
    });
}
