// Saves test/formats/<version>.tar.gz: the example company's state and tree, which every later version must open.
// Run it once for each new format version. The sample of a released version is never made again.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { create } from 'tar';
import { FORMAT_VERSION } from '../dist/src/store/migrations.js';

const main = resolve('dist/src/cli/main.js');
const scratch = mkdtempSync('/tmp/greppable-sample-');
const cwd = join(scratch, 'company');
const greppable = (...args) => execFileSync(process.execPath, [main, ...args], { cwd, stdio: 'inherit' });

cpSync('examples/company', cwd, { recursive: true });
greppable('sync');
greppable('forget', '--email', 'sam.whitlock@acme-foods.example', '--yes');
const saved = join(scratch, 'output/sales/cust_001Hy0000000002IAA/analysis');
mkdirSync(saved);
writeFileSync(join(saved, 'plan.md'), 'Saved by an agent.\n');
appendFileSync(join(scratch, 'output/templates/invoice_validation_rules.md'), '\nEdited by its user.\n');
greppable('sync');

const archive = `test/formats/${FORMAT_VERSION}.tar.gz`;
await create({ file: archive, cwd: scratch, gzip: true, portable: true }, ['.greppable', 'company', 'output']);
rmSync(scratch, { recursive: true });
console.log(`Wrote ${archive}`);
