import type { Audit, GroupFinding, HiddenIntents } from '../agent/audit/audit.js';
import type { KeptField } from '../agent/audit/merge.js';
import { singleLine } from '../agent/text.js';
import { formatNumber, plural, table } from './output.js';

const indented = (lines: string[]): string[] => lines.map((line) => `  ${singleLine(line)}`);

const block = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [[singleLine(title), ...indented(lines)].join('\n')] : [];

function callsTable({ tools, unlisted }: Audit): string {
  const rows = [...tools, ...unlisted.map((tool) => ({ ...tool, effect: 'unlisted', schemaTokens: 0 }))];
  return table(
    ['Tool', 'Effect', 'Calls', 'Errors', 'Error %', 'Wrong', 'Bad arguments', 'Then similar', 'Tokens'],
    rows.map((tool) => [
      singleLine(tool.name),
      tool.effect,
      tool.calls,
      tool.errors,
      Math.round(tool.errorRate * 100),
      tool.wrongCalls,
      tool.argumentErrors,
      Object.values(tool.followedBy).reduce((sum, count) => sum + count, 0),
      tool.schemaTokens,
    ]),
  );
}

function groupBlock({ question, tools, evidence, schemaTokens, mustKeep }: GroupFinding): string[] {
  const { parameters, results, resultsUnknown } = mustKeep;
  const field = ({ name, tools: owners }: KeptField): string =>
    owners.length === 1 ? `${name} (only ${owners[0]})` : name;
  const line = (label: string, items: string[]): string[] =>
    items.length > 0 ? [`${label}: ${items.join(', ')}`] : [];
  return block(`Same question, "${question}": ${tools.join(', ')} (${plural(schemaTokens, 'token')})`, [
    ...evidence.map((reason) => `- ${reason}`),
    ...line(
      'A merge must take',
      parameters.map(({ name, calls }) => `${name} (${plural(calls, 'call')})`),
    ),
    ...line('A merge must return', results.map(field)),
    ...line('Look up what these return, as they do not say', resultsUnknown),
  ]);
}

function hiddenLine({ tool, parameter, actions, mixesReadAndWrite }: HiddenIntents): string {
  const named = Object.entries(actions).map(([action, calls]) => `${action} (${plural(calls, 'call')})`);
  const mixed = mixesReadAndWrite ? '. It both reads and writes, so it cannot be approved as one' : '';
  return `${tool}, by "${parameter}": ${named.join(', ') || 'values not stated'}${mixed}`;
}

export function showAudit(audit: Audit): string {
  const { traces, tools } = audit;
  const split = new Set(audit.hiddenIntents.map(({ tool }) => tool));
  const tokens = tools.reduce((sum, { schemaTokens }) => sum + schemaTokens, 0);
  return [
    `${plural(traces.calls, 'call')} in ${plural(traces.runs, 'run')}, ${traces.from.slice(0, 10)} to ${traces.to.slice(0, 10)}. ` +
      `${plural(tools.length, 'tool')}, ${audit.distinctTools} distinct, ` +
      `whose schemas cost ${formatNumber(tokens)} tokens (${audit.tokenizer}) in every request.`,
    callsTable(audit),
    ...audit.groups.flatMap(groupBlock),
    ...block('Several intents in one tool; give each its own:', audit.hiddenIntents.map(hiddenLine)),
    ...block('Never called; confirm with its owner before removing it:', audit.unused),
    ...block(
      'Left out of groups, as they may read or write; set readOnlyHint:',
      tools
        .filter(({ name, effect }) => effect === 'unknown' && !split.has(name))
        .map(({ name, because }) => `${name}: ${because}`),
    ),
    ...block(
      'Many distinct tools remain; offer one subset at a time:',
      audit.subsets.map(
        ({ intent, tools: names, schemaTokens, runs, runsCovered }) =>
          `${intent} (${plural(schemaTokens, 'token')}; enough for ${runsCovered} of its ${plural(runs, 'run')}): ${names.join(', ')}`,
      ),
    ),
  ].join('\n\n');
}
