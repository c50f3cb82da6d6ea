// node bash-tool.mjs TREE COMMAND [CUSTOMER_ID]
// bash-tool on a tree of any size. Nothing is uploaded, so its limit of 1,000 files does not apply.
import { createBashTool } from 'bash-tool';
import { mountTree } from 'greppable/sandbox';

const [tree, command, customer] = process.argv.slice(2);
const mount = mountTree(customer === undefined ? { tree } : { tree, customer });

const { tools } = await createBashTool({
  sandbox: mount,
  destination: mount.cwd,
  extraInstructions: mount.instructions,
});

// In an agent, pass `tools` to generateText. This is the call that a model would make.
const result = await tools.bash.execute({ command }, { toolCallId: 'example', messages: [] });
process.stdout.write(result.stdout);
process.stderr.write(result.stderr);
process.exitCode = result.exitCode;
