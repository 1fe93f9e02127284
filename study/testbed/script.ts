import { extname, join } from 'node:path';

/** Node's arguments for another of the package's modules, whether it runs from source or from dist/. */
export function scriptArguments(module: string): string[] {
  return [...process.execArgv, join(import.meta.dirname, '../..', module + extname(import.meta.filename))];
}
