/** A board is a JSON file and a constraints file. Those that ship lie in constraints/. */
import { readdir } from 'node:fs/promises';
import { dirname, parse, resolve } from 'node:path';
import { z } from 'zod';
import type { TopSettings } from '../hw-gen/board/top.ts';
import { DEFAULT_BAUD } from '../hw-gen/board/protocol.ts';
import { isKeyword } from '../hw-gen/hdl/keywords.ts';
import { TECHNOLOGIES } from '../hw-gen/tech/technologies.ts';
import { UsageError } from '../src/errors.ts';
import { formatVersion, readJson, readText } from '../src/files.ts';
import { packagePath } from '../tools/workspace.ts';
import { TARGETS, type Target, findTarget } from './targets.ts';

/** What each family's tools call their files. */
export const FORMATS = {
  ice40: { constraints: 'pcf', routed: 'asc', routedFlag: '--asc', packer: 'icepack', bitstream: 'bin' },
  ecp5: { constraints: 'lpf', routed: 'config', routedFlag: '--textcfg', packer: 'ecppack', bitstream: 'bit' },
} as const;

const word = (example: string): z.ZodString =>
  z.string().regex(/^[A-Za-z0-9][\w:.-]*$/, `must be a plain name, such as "${example}"`);

/** The underscore keeps these ports apart from the top's own nets. */
const extraPorts = z
  .array(
    z
      .string()
      .regex(
        /^(?!uart_)[a-z][a-z0-9]*(_[a-z0-9]+)+$/,
        'must be lower case with an underscore, such as "wifi_gpio0", and not start with "uart_"',
      )
      .refine((name) => !isKeyword(name), 'is a keyword of Verilog or SystemVerilog'),
  )
  .max(32)
  .default([]);

const boardSchema = z.strictObject({
  version: formatVersion.default(1),
  target: z.enum(TARGETS.map(({ name }) => name)),
  /** These three replace the target's own. */
  device: z
    .string()
    .regex(
      /^(up5k|[lh][xp]8k|12k|(um-|um5g-)?(25|45|85)k)$/,
      'must be a device of nextpnr, such as "12k" or "um5g-85k"',
    )
    .optional(),
  package: word('CABGA256').optional(),
  speed: z.literal([6, 7, 8]).optional(),
  constraints: z.string().min(1),
  oscillatorMHz: z.number().positive(),
  pllPad: z.boolean().default(false),
  clockMHz: z.number().positive(),
  baud: z.int().min(1200).default(DEFAULT_BAUD),
  led: z.enum(['active-low', 'active-high']).optional(),
  tieHigh: extraPorts,
  unusedInputs: extraPorts,
  /** The board's name in openFPGALoader. */
  loader: word('ulx3s').optional(),
});

export interface Board extends TopSettings {
  readonly name: string;
  readonly target: Target;
  readonly constraints: { readonly path: string; readonly text: string };
  readonly loader?: string;
}

async function pathOf(board: string): Promise<string> {
  if (/\.json$/i.test(board)) return board;
  const shipped = (await readdir(packagePath('constraints'))).filter((file) => file.endsWith('.json'));
  if (shipped.includes(`${board}.json`)) return packagePath('constraints', `${board}.json`);
  const names = shipped.map((file) => parse(file).name).join(', ');
  throw new UsageError(`there is no board "${board}": choose one of ${names}, or give your own FILE.json`);
}

function partOf(path: string, target: Target, file: z.output<typeof boardSchema>): Target {
  const [flag, , usualPackage, , usualSpeed] = target.nextpnrArgs;
  const { device = flag!.slice(2), package: housing = usualPackage!, speed = usualSpeed } = file;
  // The 12k is the 25k's die, and the LP8K the HX8K's.
  const size = /\d+k$/.exec(device)![0].replace('12k', '25k');
  if (size !== /\d+k$/.exec(target.name)![0])
    throw new UsageError(`${path}: the device ${device} is not a kind of ${target.name}`);
  if (speed && !usualSpeed) throw new UsageError(`${path}: "speed" is for ECP5 parts only`);
  return { ...target, nextpnrArgs: [`--${device}`, '--package', housing, ...(speed ? ['--speed', `${speed}`] : [])] };
}

/** `board` is a name or a path. `changes` come from the command line. */
export async function readBoard(board: string, changes: { target?: string; clockMHz?: number } = {}): Promise<Board> {
  const path = await pathOf(board);
  const file = await readJson(path, boardSchema);
  const repeated = file.unusedInputs.find((name) => file.tieHigh.includes(name));
  if (repeated) throw new UsageError(`${path}: ${repeated} is in both "tieHigh" and "unusedInputs"`);
  const target = partOf(path, findTarget(changes.target ?? file.target), file);
  const { family } = target;
  if (family !== findTarget(file.target).family)
    throw new UsageError(`${board} has the pins of ${file.target}, so it cannot be built for ${target.name}`);
  const constraints = resolve(dirname(path), file.constraints);
  const ending = `.${FORMATS[family].constraints}`;
  if (!constraints.toLowerCase().endsWith(ending))
    throw new UsageError(`${path}: the constraints for ${target.name} must be a ${ending} file`);
  const technology = TECHNOLOGIES[family];
  return {
    ...file,
    name: parse(path).name,
    target,
    technology,
    clockMHz: changes.clockMHz ?? file.clockMHz,
    largeRam: technology.largeRamWithDsp && target.hasDsp,
    constraints: { path: constraints, text: (await readText(constraints)).replaceAll(/\r\n?/g, '\n') },
  };
}

const PIN_STATEMENTS = { pcf: /^\s*set_io\b.*/gm, lpf: /\bLOCATE\b[^;]*/g };

/** nextpnr would find these too, but only after synthesis. */
export function refuseMissingPins({ constraints: { path, text }, target }: Board, ports: readonly string[]): void {
  const statements = text.replaceAll(/(#|\/\/).*/g, '');
  const placing = PIN_STATEMENTS[FORMATS[target.family].constraints];
  const named = new Set(statements.match(placing)?.flatMap((statement) => statement.split(/[\s"]+/)));
  const missing = ports.filter((port) => !named.has(port));
  if (missing.length > 0) throw new UsageError(`${path} gives no pin for ${missing.join(', ')}`);
}
