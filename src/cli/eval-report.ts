import { type Comparison, type EvalRun, type TaskResult, totalsOf } from '../agent/eval/results.js';
import { singleLine } from '../agent/text.js';
import { formatNumber, plural, table } from './output.js';

const SHOWN_CHARACTERS = 200;

const yesOrNo = ({ completed }: TaskResult): string => (completed ? 'yes' : 'no');

function notesOn({ id, completed, error, answer, expected, missedCalls }: TaskResult): string[] {
  const why = error ?? `expected "${expected}", got "${answer?.slice(0, SHOWN_CHARACTERS)}"`;
  const notes = [...(completed ? [] : [why]), ...missedCalls.map((tool) => `did not call ${tool} as expected`)];
  return notes.map((note) => singleLine(`${id}: ${note}`));
}

export function showRun({ tools, model, tasks }: EvalRun): string {
  const { completed, steps, wrongCalls, inputTokens } = totalsOf(tasks);
  const rows = tasks.map((task) => [singleLine(task.id), yesOrNo(task), task.steps, task.wrongCalls, task.inputTokens]);
  return [
    table(['Task', 'Completed', 'Steps', 'Wrong calls', 'Input tokens'], rows),
    tasks.flatMap(notesOn).join('\n'),
    `${model} with ${tools}: ${completed} of ${tasks.length} completed, ${plural(steps, 'step')}, ` +
      `${plural(wrongCalls, 'wrong call')}, ${plural(inputTokens, 'input token')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function showComparison({ before, after, tasks, fixed, broken, leftOut }: Comparison): string {
  type Costs = Pick<TaskResult, 'steps' | 'wrongCalls' | 'inputTokens'>;
  const changes = (a: Costs, b: Costs): string[] =>
    (['steps', 'wrongCalls', 'inputTokens'] as const).map(
      (key) => `${formatNumber(a[key])} -> ${formatNumber(b[key])}`,
    );
  const rows = tasks.map((pair) => [
    singleLine(pair.id),
    `${yesOrNo(pair.before)} -> ${yesOrNo(pair.after)}`,
    ...changes(pair.before, pair.after),
  ]);
  const total = [`all ${tasks.length}`, `${before.completed} -> ${after.completed}`, ...changes(before, after)];
  const lists = Object.entries({ Fixed: fixed, Broken: broken, 'Left out, as not the same in both runs': leftOut })
    .filter(([, ids]) => ids.length > 0)
    .map(([label, ids]) => singleLine(`${label}: ${ids.join(', ')}`));
  return [
    `${before.model} with ${before.tools} -> ${after.model} with ${after.tools}`,
    table(['Task', 'Completed', 'Steps', 'Wrong calls', 'Input tokens'], [...rows, total]),
    ...lists,
  ].join('\n\n');
}
