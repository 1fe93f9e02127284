import { fstatSync, writeFileSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import Table from 'cli-table3';

/** Ends the process with an error for people, and no stack trace. */
export function exitWithError(message: string, status: number): never {
  console.error(`error: ${message}`);
  process.exit(status);
}

function outputFailed({ errno = 0, message }: NodeJS.ErrnoException): never {
  exitWithError(`cannot write the result: ${getSystemErrorMap().get(errno)?.[1] ?? message}`, 2);
}

process.stdout.on('error', outputFailed);

/** Writes all of `text` to standard output, or ends the process with status 2. */
export function printText(text: string): void {
  try {
    // On a disk that fills up, process.stdout writes what fits and reports nothing.
    if (fstatSync(process.stdout.fd).isFile()) writeFileSync(process.stdout.fd, text);
    else process.stdout.write(text);
    // The error event comes too late for a caller that exits at once.
    if (process.stdout.errored) throw process.stdout.errored;
  } catch (error) {
    outputFailed(error as Error);
  }
}

/** Writes a command's result to standard output: one JSON object, or text for people. */
export function printResult<Result>(
  result: Result,
  json: boolean | undefined,
  asText: (result: Result) => string,
): void {
  printText(`${json ? JSON.stringify(result, null, 2) : asText(result)}\n`);
}

/** Progress goes to standard error, so that standard output can be piped. */
export function progress(message: string): void {
  console.error(message);
}

export function table(head: string[], rows: (string | number)[][]): string {
  const result = new Table({ head, style: { head: [], border: [], compact: true } });
  result.push(...rows);
  return result.toString();
}
