#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { Failure, UsageError } from '../src/errors.ts';

// Each command imports its work only when it runs, which keeps --help quick.
const program = new Command('kemforge').description('Generate, verify, place and route ML-KEM hardware').exitOverride();

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  if (!(error instanceof UsageError || error instanceof Failure)) throw error;
  console.error(`error: ${error.message}`);
  process.exit(error instanceof Failure ? 1 : 2);
}
