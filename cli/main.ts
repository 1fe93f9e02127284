#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { Failure, UsageError } from '../src/errors.ts';
import * as bench from './commands/bench.ts';
import * as circuit from './commands/circuit.ts';
import * as explore from './commands/explore.ts';
import * as flow from './commands/flow.ts';
import * as gen from './commands/gen.ts';
import * as handshake from './commands/handshake.ts';
import * as list from './commands/list.ts';
import * as model from './commands/model.ts';
import * as pnr from './commands/pnr.ts';
import * as relay from './commands/relay.ts';
import * as report from './commands/report.ts';
import * as soc from './commands/soc.ts';
import * as synth from './commands/synth.ts';
import * as tools from './commands/tools.ts';
import * as verify from './commands/verify.ts';
import { exitWithError, printText } from './output.ts';

// Each command imports its work only when it runs, which keeps --help quick.
const program = new Command('kemforge')
  .description('Generate, verify, place and route ML-KEM hardware')
  .configureOutput({ writeOut: printText })
  .exitOverride();
const commands = [
  flow,
  gen,
  verify,
  synth,
  pnr,
  soc,
  explore,
  handshake,
  circuit,
  relay,
  bench,
  report,
  model,
  list,
  tools,
];
for (const command of commands) command.register(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof Failure) exitWithError(error.message, 1);
  // An error from the system, such as a full disk, names its cause and its file.
  else if (error instanceof UsageError || (error instanceof Error && 'syscall' in error))
    exitWithError(error.message, 2);
  else throw error;
}
