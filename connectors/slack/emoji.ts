import { createRequire } from 'node:module';

// Release 1 of node-emoji carries the names that Slack uses; release 2 has GitHub's.
const table: Record<string, string> = createRequire(import.meta.url)('node-emoji/lib/emoji.json');

const RUN = /(?::[a-z0-9_+-]{1,80}:){1,200}/g;
const NAME = /:([^:]+):/g;

const character = (code: string, name: string): string => (Object.hasOwn(table, name) && table[name]) || code;

/** Turns `:tada:` into its character. Custom emoji stay, and so does the middle of `std::thread::id` or `1:100:`. */
export function withEmoji(text: string): string {
  return text.replace(RUN, (run: string, at: number) => {
    const before = text.charAt(at - 1);
    const after = text.charAt(at + run.length);
    const joined = (before === ':' && after === ':') || (/\w/.test(before) && (/\w/.test(after) || /^:\d/.test(run)));
    return joined ? run : run.replace(NAME, character);
  });
}
