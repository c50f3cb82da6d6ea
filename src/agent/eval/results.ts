import { z } from 'zod';
import { UsageError } from '../../model/errors.js';

const count = z.number().nonnegative();

const TaskResult = z.object({
  id: z.string(),
  question: z.string(),
  expected: z.string(),
  answer: z.string().nullable(),
  completed: z.boolean(),
  /** Why there is no answer. */
  error: z.string().optional(),
  steps: count,
  wrongCalls: count,
  /** The tools of the data set's `calls` that were not called so. */
  missedCalls: z.array(z.string()),
  inputTokens: count,
  outputTokens: count,
  /** Its trace's name. */
  run: z.string(),
});
export type TaskResult = z.infer<typeof TaskResult>;

export const EvalRun = z.object({
  tools: z.string(),
  model: z.string(),
  tasks: z.array(TaskResult),
  /** Why some questions were not asked. */
  stopped: z.string().optional(),
});
export type EvalRun = z.infer<typeof EvalRun>;

export type Totals = Record<'tasks' | 'completed' | 'steps' | 'wrongCalls' | 'inputTokens', number>;

export function totalsOf(tasks: TaskResult[]): Totals {
  const sum = (key: Exclude<keyof Totals, 'tasks'>): number => tasks.reduce((all, task) => all + Number(task[key]), 0);
  return {
    tasks: tasks.length,
    completed: sum('completed'),
    steps: sum('steps'),
    wrongCalls: sum('wrongCalls'),
    inputTokens: sum('inputTokens'),
  };
}

type Side = Pick<EvalRun, 'tools' | 'model'> & Totals;

export interface Comparison {
  /** Over the tasks that both runs have. */
  before: Side;
  after: Side;
  tasks: { id: string; before: TaskResult; after: TaskResult }[];
  fixed: string[];
  broken: string[];
  /** Tasks of one run alone, or whose question or expected answer differs. */
  leftOut: string[];
}

export function compareRuns(before: EvalRun, after: EvalRun): Comparison {
  const identity = ({ id, question, expected }: TaskResult): string => JSON.stringify([id, question, expected]);
  const later = new Map(after.tasks.map((task) => [identity(task), task]));
  const tasks = before.tasks.flatMap((task) => {
    const match = later.get(identity(task));
    return match ? [{ id: task.id, before: task, after: match }] : [];
  });
  if (tasks.length === 0) throw new UsageError('The two runs have no question in common. Run both on one data set.');

  const shared = new Set(tasks.map(({ id }) => id));
  const side = ({ tools, model }: EvalRun, which: 'before' | 'after'): Side => ({
    tools,
    model,
    ...totalsOf(tasks.map((pair) => pair[which])),
  });
  return {
    before: side(before, 'before'),
    after: side(after, 'after'),
    tasks,
    fixed: tasks.filter((pair) => !pair.before.completed && pair.after.completed).map(({ id }) => id),
    broken: tasks.filter((pair) => pair.before.completed && !pair.after.completed).map(({ id }) => id),
    leftOut: [...new Set([...before.tasks, ...after.tasks].map(({ id }) => id))].filter((id) => !shared.has(id)),
  };
}
