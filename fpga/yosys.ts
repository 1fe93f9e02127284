import { onFreeCore } from '../tools/jobs.ts';
import { type Tool, runTool } from '../tools/toolchain.ts';
import { type Files, contentHash, workspacePath, writeFiles } from '../tools/workspace.ts';

const TIMEOUT_SECONDS = 1800;

export function isSource(path: string): boolean {
  return /\.s?v$/.test(path);
}

/** Reads `files`, less those that others include, runs `script` on them in `folder`, and returns the log. */
export async function runYosys(
  yosys: Tool,
  folder: string,
  files: Files,
  script: readonly string[],
  included: readonly string[] = [],
): Promise<string> {
  await writeFiles(folder, { ...files, 'script.ys': `${script.join('\n')}\n` });
  // File names are arguments and never part of the script, where they could be read as commands.
  const sources = Object.keys(files)
    .filter((path) => isSource(path) && !included.includes(path))
    .map((path) => `./${path}`);
  const log = workspacePath('logs', `yosys-${contentHash([files, script])}.log`);
  return onFreeCore(() =>
    runTool(yosys, ['-s', 'script.ys', ...sources], { cwd: folder, timeoutSeconds: TIMEOUT_SECONDS, log }),
  );
}
