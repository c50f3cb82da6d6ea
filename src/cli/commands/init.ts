import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../model/errors.js';
import { addCommand, type CommonFlags } from '../options.js';
import { print } from '../output.js';

export function register(program: Command): void {
  addCommand(program, 'init', 'write a config file to start from')
    .option('--out <dir>', 'where the tree is to go (default: output)')
    .action(async ({ config: file = 'greppable.yaml', out }: CommonFlags) => {
      const { starterConfig } = await import('../../config/starter.js');
      if (existsSync(file))
        throw new UsageError(`${file} exists already. Edit it, or name another file with --config.`);
      mkdirSync(dirname(file), { recursive: true });
      const output = out && !out.includes('://') ? relative(dirname(file), out) : (out ?? 'output');
      writeFileSync(file, starterConfig(output), { flag: 'wx' });
      print(`Wrote ${file}. Turn on a source in it, then run "greppable sync".`);
      print('Keep .env, .greppable/ and the tree out of version control: they hold credentials and customer data.');
    });
}
