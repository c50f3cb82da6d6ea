import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../model/errors.js';
import { pathSegment } from '../model/paths.js';
import { TreeView } from '../sandbox/view.js';
import { ToolError } from './trace/tool-call.js';

/** The first group must exist already: an analysis makes no customer. */
const ANALYSIS_PATH = /^(sales\/[^/]+|documents)\/analysis\/(?:[^/]+\/){0,8}[^/]+\.(?:md|json|txt)$/;

function refuse(path: string, reason: string): never {
  throw new ToolError('invalid_arguments', `Cannot save ${JSON.stringify(path)}: ${reason}.`);
}

function makeFolders(root: string, path: string): string {
  let folder = root;
  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { recursive: true });
    if (!lstatSync(folder).isDirectory()) refuse(path, `"${name}" is a symlink or a file, not a folder`);
  }
  return folder;
}

function replaceFile(root: string, path: string, content: string): { replaced: boolean } {
  const folder = makeFolders(root, path);
  const existing = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (existing && !existing.isFile()) refuse(path, 'a symlink or a folder has that name');
  const draft = join(folder, `.saving-${randomBytes(6).toString('hex')}`);
  try {
    writeFileSync(draft, content, { flag: 'wx', flush: true });
    renameSync(draft, join(root, path));
  } finally {
    rmSync(draft, { force: true });
  }
  return { replaced: existing !== undefined };
}

/** This layer's only write to a tree: one whole file below an `analysis/` folder, never through a symlink. */
export function saveAnalysisFile(root: string, path: string, content: string): { replaced: boolean } {
  const owner = ANALYSIS_PATH.exec(path)?.[1];
  if (!owner) refuse(path, 'it must be a .md, .json or .txt file in sales/cust_<id>/analysis/ or documents/analysis/');
  const odd = path.split('/').find((name) => pathSegment(name) !== name);
  if (odd !== undefined) refuse(path, `${JSON.stringify(odd)} is not a portable name; use letters, digits, - and _`);
  if (!new TreeView(root).stat(owner)?.isDirectory()) refuse(path, `there is no folder ${owner}`);
  try {
    return replaceFile(root, path, content);
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    throw new ToolError('tool_error', `Cannot save ${path} (${code}). The tree must be writable and have room.`);
  }
}
