/** The one place that starts external programs. */
import { existsSync, rmSync } from 'node:fs';
import { Duplex } from 'node:stream';
import { execa } from 'execa';
import { onExit } from 'signal-exit';
import { Failure, UsageError } from '../src/errors.ts';
import { writeAtomically } from '../src/files.ts';
import { commandLine } from './invocation.ts';

export interface RunOptions {
  /** What to call the program in errors. Default: its command. */
  readonly name?: string;
  readonly cwd?: string;
  /** Added to this process's own. An undefined value removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly timeoutSeconds: number;
  /** Its standard input. */
  readonly input?: string;
  /** Where to keep everything that the program prints. */
  readonly log?: string;
  /** Hands the program the terminal, for a password prompt. What it prints goes to standard error. */
  readonly interactive?: boolean;
}

/** A program ran and failed. */
export class ToolFailure extends Failure {
  override name = 'ToolFailure';
  readonly output: string;
  /** Only `exited` is the program's own verdict. `killed` is any signal, such as the one for running out of memory. */
  readonly ending: 'exited' | 'killed' | 'timed out';

  constructor(message: string, output: string, ending: ToolFailure['ending'] = 'exited') {
    super(message);
    this.output = output;
    this.ending = ending;
  }
}

const runningGroups = new Set<number>();
const doomedFolders = new Set<string>();

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // The group has already gone.
  }
}

onExit(() => {
  runningGroups.forEach(killGroup);
  for (const folder of doomedFolders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** Runs `work`, then removes `folder`, also on Ctrl-C. */
export async function removingAfterwards<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  doomedFolders.add(folder);
  try {
    return await work();
  } finally {
    rmSync(folder, { recursive: true, force: true });
    doomedFolders.delete(folder);
  }
}

function tellingLines(output: string): string {
  const lines = output.trim().split('\n');
  const errors = lines.filter((line) => /\berror\b|^E: /i.test(line) && !line.startsWith('ABC:'));
  return (errors.length > 0 ? errors.slice(0, 3) : lines.slice(-8)).join('\n  ');
}

/** Runs a program without a shell and returns all that it printed. It never outlives this process. */
export async function run(command: string, args: readonly string[], options: RunOptions): Promise<string> {
  const { name = command, cwd, env, timeoutSeconds, input, log, interactive = false } = options;
  const child = execa(command, args, {
    cwd,
    env,
    input,
    all: true,
    reject: false,
    // A process group of its own lets us stop the compilers and helpers that a tool starts.
    detached: !interactive,
    stdio: interactive ? ['inherit', 2, 2] : [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
  });
  const group = interactive ? undefined : child.pid;
  if (group !== undefined) runningGroups.add(group);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    if (group === undefined) child.kill();
    else killGroup(group);
  }, timeoutSeconds * 1000);

  const result = await child;
  clearTimeout(timer);
  if (group !== undefined) runningGroups.delete(group);

  if (result.code === 'ENOENT' && !command.includes('/') && existsSync(cwd ?? '.'))
    throw new UsageError(`${name} is not installed: see "${commandLine(['doctor'])}"`);
  if (child.pid === undefined) throw new UsageError(`cannot start ${name}: ${result.originalMessage}`);
  const output = String(result.all ?? '');
  if (log) await writeAtomically(log, `${output}\n`);
  if (!result.failed) return output;
  const fail = (cause: string, ending?: ToolFailure['ending']): never => {
    throw new ToolFailure(`${name} ${cause}${log ? `\n  The whole log: ${log}` : ''}`, output, ending);
  };
  if (timedOut) fail(`was stopped after ${timeoutSeconds} s`, 'timed out');
  // A program that aborts has usually said why.
  const details = tellingLines(output) || result.shortMessage;
  if (result.signal) fail(`was ended by ${result.signal}:\n  ${details}`, 'killed');
  return fail(`failed:\n  ${details}`);
}

/** Starts a program that talks on its standard input and output. It ends with the stream, or with this process. */
export function converse(command: string, args: readonly string[]): Duplex {
  const child = execa(command, args, { buffer: false, reject: false, stderr: 'inherit' });
  return Duplex.from({ readable: child.stdout, writable: child.stdin }).on('close', () => child.kill());
}
