// Runs beside an installed Mirage. Usage: node mirage-searches.mjs URL FOLDER WORD...
import { BrowserSlackTransport, SlackAccessor } from '@struktoai/mirage-core';
import { SlackResource, Workspace } from '@struktoai/mirage-node';

const [proxyUrl, folder, ...words] = process.argv.slice(2);
const slack = new SlackResource({ token: 'unused' });
// It has no option for another address.
slack.accessor = new SlackAccessor(new BrowserSlackTransport({ proxyUrl }));
const workspace = new Workspace({ '/slack': slack });

let hits = 0;
for (const word of words) {
  const { stdoutText } = await workspace.execute(`grep -r ${word} /slack/channels/${folder}/`);
  hits += stdoutText.split('\n').filter((line) => line.includes(word)).length;
}
await workspace.close();
console.log(hits);
