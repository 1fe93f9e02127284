/** Puts generated cores in folders. */
import { DATASHEET } from '../hw-gen/folder.ts';
import type { Core } from '../hw-gen/generate.ts';
import { type Destination, type Output, checkOutput, writeOutput } from '../tools/output-folder.ts';

export interface WrittenCore {
  readonly files: readonly string[];
  readonly datasheet: string;
}

/** Every other file's name starts with the core's, so the datasheet is all that two cores in a folder contend for. */
const secondDatasheet = ({ top }: Core): string => `${top}.md`;

function outputOf(core: Core): Output {
  return { owner: `the core ${core.top}`, files: core.files, secondNames: { [DATASHEET]: secondDatasheet(core) } };
}

export function checkCore(destination: Destination, core: Core): Promise<void> {
  return checkOutput(destination, outputOf(core));
}

export async function writeCore(destination: Destination, core: Core): Promise<WrittenCore> {
  const files = await writeOutput(destination, outputOf(core));
  return { files, datasheet: files.includes(DATASHEET) ? DATASHEET : secondDatasheet(core) };
}
