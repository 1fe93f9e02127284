import { tmpdir } from 'node:os';
import { onFreeCore } from '../tools/jobs.ts';
import { type Tool, runTool } from '../tools/toolchain.ts';
import { type Files, contentHash, inScratchFolder, workspacePath, writeFiles } from '../tools/workspace.ts';

const TIMEOUT_SECONDS = 1800;

/**
 * Writes `files` into `folder`, runs `script` there, and returns the log. `args` are what Yosys reads first: by default,
 * the Verilog and RTLIL among `files`. File names are never part of the script, where they could be read as commands.
 */
export async function runYosys(
  yosys: Tool,
  folder: string,
  files: Files,
  script: readonly string[],
  args: readonly string[] = Object.keys(files).flatMap((path) => (/\.(s?v|il)$/.test(path) ? `./${path}` : [])),
): Promise<string> {
  await writeFiles(folder, { ...files, 'script.ys': `${script.join('\n')}\n` });
  const log = workspacePath('logs', `yosys-${contentHash([files, script, args])}.log`);
  // Yosys leaves a copy of each cell library in its temporary folder, whose path ABC needs to be without spaces.
  const run = (TMPDIR: string): Promise<string> =>
    runTool(yosys, ['-s', 'script.ys', ...args], {
      cwd: folder,
      env: { TMPDIR },
      timeoutSeconds: TIMEOUT_SECONDS,
      log,
    });
  return onFreeCore(() => inScratchFolder(run, tmpdir()));
}
