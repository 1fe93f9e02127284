import Table from 'cli-table3';

/** Writes a command's result to standard output: one JSON object, or text for people. */
export function printResult<Result>(
  result: Result,
  json: boolean | undefined,
  asText: (result: Result) => string,
): void {
  console.log(json ? JSON.stringify(result, null, 2) : asText(result));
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
