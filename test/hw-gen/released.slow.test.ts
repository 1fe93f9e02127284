import { execa } from 'execa';
import { expect, test } from 'vitest';
import { generate } from '../../hw-gen/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { skipFor } from '../support/skip.ts';

const RELEASE = 'ce8f727';
const DESIGNS = ['barrett', 'butterfly', 'keccak-small', 'keccak-fast', 'mlkem-small', 'mlkem-fast'];

test.for([...DESIGNS, ...[1, 2, 4, 8, 16].map((butterflies) => `ntt-${butterflies}`)])(
  "release 0.1.0's example testbenches pass on today's %s",
  async (design, context) => {
    const listing = await execa({
      lines: true,
      reject: false,
    })`git ls-tree --name-only ${RELEASE} rtl/${design}/example/`;
    if (listing.failed) skipFor(context, `this copy has no git history, and so no commit ${RELEASE}`);
    expect(listing.stdout).not.toEqual([]);
    const verilog = Object.entries(generate(design).files).filter(([name]) => /^(bus\/)?\w+\.v$/.test(name));
    for (const path of listing.stdout) {
      const files = { ...Object.fromEntries(verilog), 'old.v': (await execa`git show ${RELEASE}:${path}`).stdout };
      const run = execa({ cwd: scratchFolder(files) });
      await run`iverilog -s ${/(\w+)\.v$/.exec(path)![1]} -o old.vvp ${Object.keys(files)}`;
      expect((await run`vvp old.vvp`).stdout).toContain('PASS');
    }
  },
);
