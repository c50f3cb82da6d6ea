import { Finder } from '../link/finder.js';
import type { Identity } from '../link/identity.js';
import { shortHash } from '../model/digest.js';
import { callSummaryName, customerFolder } from '../model/paths.js';
import type { RecordRef } from '../model/records.js';
import { customerOwner } from '../store/links.js';
import { Stage } from '../store/queue.js';
import { Lookups } from './lookups.js';
import type { Run } from './run.js';

type Former = Pick<Identity, 'id' | 'head' | 'lead'>;

/** Notes that a thing went from one customer to another, which may mean that the customer's id changed. */
export function moveTask({ id, head, lead }: Identity, to: string | null, thing: RecordRef): string {
  return JSON.stringify([{ id, head, lead }, to, thing.kind === 'call' ? thing.id : null]);
}

interface Move {
  task: string;
  to: string | null;
  callId: string | null;
}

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
  const [resolved] = await lookups.resolve([former], ({ head }, { directory, warn }) => {
    const finder = new Finder(directory, run.rules, warn);
    return head.includes('.') ? finder.byCallDomain(head) : finder.byIds([head]);
  });
  const heir = takers.find((id) => resolved?.value.length === 1 && resolved.value[0]?.id === id);
  const provisional = former.lead || former.head.includes('.');
  return heir ?? (provisional && takers.length === 1 ? takers[0] : undefined);
}

/** A call's summary quotes it, so it may not stay with a customer that the call has left. */
async function moveCallSummary(run: Run, from: string, { to, callId }: Move): Promise<void> {
  for (const name of callId ? ['md', 'json'].map((extension) => callSummaryName(callId, extension)) : []) {
    const path = `${analysisFolder(from)}/${name}`;
    const moved = to && (await moveFile(run, path, [`${analysisFolder(to)}/${name}`], async () => {}));
    if (!moved && (await run.target.read(path))) {
      run.warn(
        `${path} sums up a call that is gone, or is no longer this customer's. Remove it if it should not stay.`,
      );
    }
  }
}

/** Moves saved analyses after their customer when its id changes, and a call's summary after its call. */
export async function followMoves(run: Run): Promise<void> {
  const { queue, links } = run.store;
  const lookups = new Lookups(run.store);
  const byFormer = new Map<string, { former: Former; moves: Move[] }>();
  for (const task of await queue.next(Stage.move, Number.MAX_SAFE_INTEGER)) {
    const [former, to, callId] = JSON.parse(task) as [Former, string | null, string | null];
    if (!byFormer.has(former.id)) byFormer.set(former.id, { former, moves: [] });
    byFormer.get(former.id)?.moves.push({ task, to, callId });
  }
  for (const { former, moves } of byFormer.values()) {
    const takers = [...new Set(moves.flatMap(({ to }) => to ?? []))];
    const heir = (await links.any(customerOwner(former.id), 'lead'))
      ? undefined
      : await heirOf(run, lookups, former, takers);
    for (const to of takers) {
      let analyses = await returnAnalyses(run, former.id, to);
      if (to === heir) analyses += await moveAnalyses(run, former.id, to);
      if (to === heir || analyses > 0) run.report.moves.push({ from: former.id, to, analyses });
    }
    for (const move of moves) await moveCallSummary(run, former.id, move);
    await queue.done(
      Stage.move,
      moves.map(({ task }) => task),
    );
  }
}
