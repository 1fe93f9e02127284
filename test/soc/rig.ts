import { beforeEach } from 'vitest';
import type { Core } from '../../hw-gen/index.ts';
import { shippedFiles } from '../../sim/soc/firmware.ts';
import { SOC_TOOL_NAMES, searchForSocTool } from '../../tools/soc-tools.ts';
import { skipFor } from '../support/skip.ts';

export function needsSocTools() {
  beforeEach(async (context) => {
    for (const name of SOC_TOOL_NAMES) {
      const { cure } = await searchForSocTool(name);
      if (cure) skipFor(context, `${name} is missing: ${cure}`);
    }
  });
}

/** A program of this folder that calls the core's crypto_kem functions. */
export async function cryptoKemProgram({ top, files }: Core, source: string, base: string, defines: object) {
  const own = Object.entries(files).filter(([path]) => path.startsWith('crypto_kem/'));
  return {
    files: { ...(await shippedFiles('test/soc', [source])), ...Object.fromEntries(own) },
    defines: { [`${top.toUpperCase()}_BASE`]: base, ...defines },
  };
}

export const mainOf = (body: string) => ({
  files: { 'main.c': `#include "system.h"\nint main(void) { ${body}; return 0; }\n` },
});
