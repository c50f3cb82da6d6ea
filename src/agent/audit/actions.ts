import type { Parameter } from './schema.js';
import { READ_VERBS } from './vocabulary.js';
import { isVerb, isWriteWord, wordsOf } from './words.js';

/** A parameter that chooses what a tool does. */
export interface ActionParameter {
  parameter: string;
  /** Those that the schema names. */
  actions: string[];
}

const ACTION = new Set(['action', 'operation', 'op', 'subcommand', 'intent', 'verb']);
/** These choose a way of doing one thing, unless their values are verbs. */
const PERHAPS_ACTION = new Set(['mode', 'method', 'command', 'cmd', 'task', 'function', 'type', 'kind']);

const verbOf = (action: string): string | undefined => wordsOf(action).find(isVerb);

function choosesAction({ name, required, choices }: Parameter, toolReads: boolean): boolean {
  const words = wordsOf(name);
  const verbs = choices.filter((choice) => verbOf(choice) !== undefined);
  // `list_events({ action })` filters by it.
  if (choices.length === 1 || (toolReads && !required)) return false;
  if (
    words.some((word) => ACTION.has(word)) &&
    words.every((word) => ACTION.has(word) || /^(?:type|name)$/.test(word))
  ) {
    return true;
  }
  const mostlyVerbs = verbs.length >= 2 && verbs.length > choices.length / 2;
  return mostlyVerbs && (PERHAPS_ACTION.has(words.at(-1) ?? '') || (required && mixesReadAndWrite(choices)));
}

export function mixesReadAndWrite(actions: string[]): boolean {
  const verbs = actions.flatMap((action) => verbOf(action) ?? []);
  return verbs.some((verb) => READ_VERBS.has(verb)) && verbs.some(isWriteWord);
}

export function actionParameterOf(parameters: Parameter[], toolReads: boolean): ActionParameter | undefined {
  const found = parameters.find((parameter) => choosesAction(parameter, toolReads));
  if (!found) return undefined;
  const described = found.description.split(/[^\w-]+/).filter((word) => /^[a-z]/.test(word) && verbOf(word));
  return { parameter: found.name, actions: found.choices.length > 0 ? found.choices : [...new Set(described)] };
}
