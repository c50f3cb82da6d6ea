// node just-bash.mjs TREE COMMAND [CUSTOMER_ID]
// The tree inside a just-bash shell of your own, beside whatever else you mount.
import { mountTree } from 'greppable/sandbox';
import { Bash, MountableFs } from 'just-bash';

const [tree, command, customer] = process.argv.slice(2);
const mount = mountTree(customer === undefined ? { tree } : { tree, customer });

const bash = new Bash({
  fs: new MountableFs({ mounts: [{ mountPoint: '/company', filesystem: mount.fs }] }),
  cwd: '/company',
  executionLimits: { maxExecutionTimeMs: 20_000 },
});

// Redirecting into the tree rejects instead of exiting with 1.
const result = await bash.exec(command).catch((error) => ({ stdout: '', stderr: `${error.message}\n`, exitCode: 1 }));
process.stdout.write(result.stdout);
process.stderr.write(result.stderr);
process.exitCode = result.exitCode;
