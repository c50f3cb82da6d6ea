export const time = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`);
export const count = (number) => Math.round(number).toLocaleString('en');

/** A figure beside its two targets. Lower is better, unless the further target is the higher. */
export function row(work, measured, figure, { must, push, unit = '×', holds = true }) {
  const reaches = (target) => holds && (push > must ? figure >= target : figure <= target);
  const verdict = (target) => `${target}${unit} ${reaches(target) ? 'met' : 'MISSED'}`;
  const shown = (unit === '×' ? figure.toFixed(2) : count(figure)) + unit;
  return { cells: [work, measured, shown, verdict(must), verdict(push)], missed: !reaches(must) };
}

/** A figure without a target. */
export const note = (work, measured) => ({ cells: [work, measured, '', '', ''], missed: false });

export function memoryRow(work, measured, runs) {
  const peak = Math.max(...runs.map(({ megabytes }) => megabytes));
  return row(`peak memory, ${work}`, measured, peak, { must: 500, push: 300, unit: ' MB' });
}

export function markdown(rows) {
  const lines = [['work', 'measured', 'figure', 'must reach', 'push toward'], ...rows.map(({ cells }) => cells)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return lines.map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}
