import { Finder } from '../link/finder.js';
import type { Identity } from '../link/identity.js';
import { shortHash } from '../model/digest.js';
import { customerFolder } from '../model/paths.js';
import { customerOwner } from '../store/links.js';
import { Stage } from '../store/queue.js';
import { Lookups } from './lookups.js';
import type { Run } from './run.js';

type Former = Pick<Identity, 'id' | 'head' | 'lead'>;

/** Notes that a thing went from one customer to another, which may mean that the customer's id changed. */
export const moveTask = ({ id, head, lead }: Identity, to: string): string => JSON.stringify([{ id, head, lead }, to]);

const analysisFolder = (customerId: string): string => `sales/${customerFolder(customerId)}/analysis`;

/** By the id that they left: the analyses that were moved, as [name before, name after], so that an undo returns them. */
const MOVED = 'moved-analyses';

/** Copies and then removes, so that a run killed in between finds the copy and finishes. */
async function moveFile(
  { target }: Run,
  from: string,
  choices: readonly string[],
  note: (to: string) => Promise<void>,
): Promise<boolean> {
  const content = await target.read(from);
  if (!content) return false;
  for (const path of choices) {
    const present = await target.read(path);
    const placed = present
      ? Buffer.from(present).equals(content)
      : (await target.write([{ path, content, replaces: null }]))[0];
    if (!placed) continue;
    await note(path);
    await target.remove([from]);
    return true;
  }
  return false;
}

async function moveAnalyses(run: Run, from: string, to: string): Promise<number> {
  const [source, destination] = [analysisFolder(from), analysisFolder(to)];
  const log = run.store.entries<[string, string][]>(MOVED);
  const moved = new Map(await log.get(from));
  const paths = await run.target.list(source);
  const managed = await run.store.manifest.at(paths);
  let count = 0;
  for (const path of paths.filter((each) => managed.get(each)?.theirs !== 0)) {
    const name = path.slice(source.length);
    const second = name.replace(/(\.[^./]+)?$/, `-${shortHash(from)}$1`);
    const note = (landed: string): Promise<void> =>
      log.set(from, [...moved.set(name, landed.slice(destination.length))]);
    if (await moveFile(run, path, [destination + name, destination + second], note)) count++;
    else run.warn(`${path} could not move to ${destination}: its name is taken there. Move it by hand.`);
  }
  return count;
}

async function returnAnalyses(run: Run, from: string, to: string): Promise<number> {
  const log = run.store.entries<[string, string][]>(MOVED);
  let count = 0;
  for (const [before, after] of (await log.get(to)) ?? []) {
    if (await moveFile(run, analysisFolder(from) + after, [analysisFolder(to) + before], async () => {})) count++;
  }
  await log.remove([to]);
  return count;
}

/** The customer that a vanished one has become, if any. Records that merely left it take no analysis along. */
async function heirOf(
  run: Run,
  lookups: Lookups,
  former: Former,
  takers: readonly string[],
): Promise<string | undefined> {
  if (await run.store.links.any(customerOwner(former.id), 'lead')) return undefined;
  const [resolved] = await lookups.resolve([former], ({ head }, { directory, warn }) => {
    const finder = new Finder(directory, run.rules, warn);
    return head.includes('.') ? finder.byCallDomain(head) : finder.byIds([head]);
  });
  const heir = takers.find((id) => resolved?.value.length === 1 && resolved.value[0]?.id === id);
  const provisional = former.lead || former.head.includes('.');
  return heir ?? (provisional && takers.length === 1 ? takers[0] : undefined);
}

/** Moves saved analyses after their customer when its id changes. */
export async function followMoves(run: Run): Promise<void> {
  const { queue } = run.store;
  const lookups = new Lookups(run.store);
  const byFormer = new Map<string, { former: Former; takers: string[]; tasks: string[] }>();
  for (const task of await queue.next(Stage.move, Number.MAX_SAFE_INTEGER)) {
    const [former, to] = JSON.parse(task) as [Former, string];
    const group = byFormer.get(former.id) ?? { former, takers: [], tasks: [] };
    byFormer.set(former.id, { former, takers: [...group.takers, to], tasks: [...group.tasks, task] });
  }
  for (const { former, takers, tasks } of byFormer.values()) {
    const heir = await heirOf(run, lookups, former, takers);
    for (const to of new Set(takers)) {
      let analyses = await returnAnalyses(run, former.id, to);
      if (to === heir) analyses += await moveAnalyses(run, former.id, to);
      if (to === heir || analyses > 0) run.report.moves.push({ from: former.id, to, analyses });
    }
    await queue.done(Stage.move, tasks);
  }
}
