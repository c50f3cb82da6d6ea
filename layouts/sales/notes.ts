import { shortHash } from '../../src/model/digest.js';
import type { CustomerPart, NotePart, Piece, TreeFile } from '../../src/model/layout.js';
import { byText } from '../../src/model/order.js';
import { treePath } from '../../src/model/paths.js';
import { frontMatter } from '../shared/front-matter.js';
import { salesPath } from '../shared/paths.js';
import { paragraphs } from '../shared/text.js';
import { replaceDerived } from './research.js';

/** The team's own Markdown stays as written, but for NULs and a `---js` block, which gray-matter would run. */
function copied(body: string): string {
  return body.replaceAll('\0', '').replace(/^\ufeff?(?=---[ \t]*(?:js|javascript|coffee))/i, '\\');
}

function segmentsOf(name: string): string[] {
  return (/\.(?:md|markdown|txt)$/i.test(name) ? name : `${name}.md`).split('/');
}

export function noteFiles({ note, name, customer, reason }: NotePart): (TreeFile | Piece)[] {
  const segments = segmentsOf(name);
  const body = copied(note.body);
  if (customer) {
    const replacement = replaceDerived(customer, segments.join('/'), body);
    return [replacement ?? { path: salesPath(customer, 'research', ...segments), content: body }];
  }
  const content = paragraphs(frontMatter({ source: note.source, id: note.id, unassigned: reason }), body.trimEnd());
  return [{ path: treePath('unassigned', note.source, 'research', ...segments), content }];
}

export function playbookFiles({ customer, playbooks }: CustomerPart): TreeFile[] {
  const taken = new Set<string>();
  return playbooks.toSorted(byText((note) => note.id)).map(({ id, name, body }) => {
    const key = name.normalize('NFC').toLowerCase();
    const unique = taken.has(key) ? name.replace(/(\.\w+)?$/, `-${shortHash(id)}$1`) : name;
    taken.add(key);
    return { path: salesPath(customer, 'playbooks', ...segmentsOf(unique)), content: copied(body) };
  });
}
