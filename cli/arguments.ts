import { InvalidArgumentError, Option } from 'commander';
import { findKemName } from '../src/mlkem/names.ts';
import { KEM_NAMES } from '../src/mlkem/params.ts';

/** A commander parser for a whole number within bounds. */
export function integer(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

/** `--kem`, which takes a parameter set in any spelling, or one of `others`. */
export function kemOption(flags: string, description: string, others: readonly string[] = []): Option {
  const option = new Option(flags, description).choices([...KEM_NAMES, ...others]);
  const choose = option.parseArg!;
  return option.argParser((text, earlier) => choose(findKemName(text) ?? text.toLowerCase(), earlier));
}
