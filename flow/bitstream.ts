/** From a design and a board to a bitstream that meets the board's clock. */
import { copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Board, FORMATS, refuseMissingPins } from '../fpga/boards.ts';
import { refuseUntimedDsps } from '../fpga/lost-logic.ts';
import { type Routed, placeAndRoute } from '../fpga/place-and-route.ts';
import { synthesise } from '../fpga/synthesis.ts';
import { boardTop } from '../hw-gen/board/top.ts';
import type { Family } from '../hw-gen/tech/technologies.ts';
import { Failure, UsageError } from '../src/errors.ts';
import { type Destination, prepareOutput, writeOutput } from '../tools/output-folder.ts';
import { type Tool, describeVersion, requireTool, runTool } from '../tools/toolchain.ts';
import { inScratchFolder } from '../tools/workspace.ts';
import { type Design, circuitOf, coreFor } from './design.ts';
import { type MeasureOptions, type Measurement, summarise } from './measure.ts';

export interface BitstreamOptions extends Omit<MeasureOptions, 'target'> {
  readonly family?: Family;
  readonly out: Destination;
}

/** Its figures are those of the whole board top, on the first seed that met the clock. */
export interface Bitstream extends Measurement {
  readonly design: string;
  readonly board: string;
  readonly clockMHz: number;
  readonly baud: number;
  readonly bitstream: string;
  /** The routed design as text: what the bitstream was packed from. */
  readonly routed: string;
  /** The command that loads it. */
  readonly load: readonly string[];
}

const PACK_TIMEOUT_SECONDS = 300;
/** nextpnr keeps periods in whole picoseconds, and some in tenths of a MHz. */
const CLOCK_TOLERANCE = 0.005;

function pack(packer: Tool, routed: string): Promise<Buffer> {
  return inScratchFolder(async (cwd) => {
    await copyFile(routed, join(cwd, 'routed'));
    const options = packer.name === 'ecppack' ? ['--compress'] : [];
    await runTool(packer, [...options, 'routed', 'packed'], { cwd, timeoutSeconds: PACK_TIMEOUT_SECONDS });
    return readFile(join(cwd, 'packed'));
  });
}

export async function buildBitstream(design: Design, board: Board, options: BitstreamOptions): Promise<Bitstream> {
  const { seeds, timeoutSeconds, progress, out } = options;
  const { target } = board;
  const format = FORMATS[target.family];
  const core = coreFor(design, target, options.family);
  const top = boardTop(core, board);
  const circuit = circuitOf(top);
  refuseMissingPins(
    board,
    circuit.ports.map(({ name }) => name),
  );
  if (core.dsp && target.cap && top.mhz > target.cap.mhz)
    throw new Failure(
      `${target.name} with DSP blocks is held to ${target.cap.mhz} MHz, and misses the ${top.mhz} MHz asked for`,
    );
  const [routed, bitstream] = [`${design.name}.${format.routed}`, `${design.name}.${format.bitstream}`];
  const owner = `the bitstream of ${design.name} for ${target.family}`;
  await prepareOutput(out, owner, [routed, bitstream]);
  const [nextpnr, packer] = await Promise.all([requireTool(`nextpnr-${target.family}`), requireTool(format.packer)]);

  const synthesis = await synthesise(circuit, target, { dsp: core.dsp, bare: true, progress });
  refuseUntimedDsps(top.top, synthesis.netlist[top.top]!);
  // The clock that nextpnr derives from the PLL's settings is checked against ours, so the oscillator's is always given.
  const oscillator = {
    ice40: `set_frequency oscillator ${board.oscillatorMHz}`,
    ecp5: `FREQUENCY PORT "oscillator" ${board.oscillatorMHz} MHZ;`,
  }[target.family];
  const extra = {
    args: [`--${format.constraints}`, 'pins', format.routedFlag, 'routed'],
    files: { pins: `${oscillator}\n${board.constraints.text}\n` },
  };
  const measured = (run: Routed): Omit<Measurement, 'tools'> => summarise(target, [run], undefined);
  const runs: Routed[] = [];
  while (runs.length < seeds && !runs.some((run) => measured(run).fmaxMHz >= top.mhz)) {
    const run = await placeAndRoute(synthesis, runs.length + 1, { nextpnr, timeoutSeconds, progress, extra });
    progress(`Seed ${run.seed} routed at ${run.mhz.toFixed(1)} MHz`);
    if (Math.abs(run.goalMHz / top.mhz - 1) > CLOCK_TOLERANCE) {
      throw new UsageError(
        `nextpnr takes the PLL's output for ${run.goalMHz.toFixed(2)} MHz, not ${top.mhz}: the frequency in ${board.constraints.path} must be the board's "oscillatorMHz"`,
      );
    }
    runs.push(run);
  }
  const best = runs.toSorted((a, b) => b.mhz - a.mhz)[0]!;
  const measurement = measured(best);
  if (measurement.fmaxMHz < top.mhz) {
    throw new Failure(
      `${design.name} reaches ${measurement.fmaxMHz} MHz on ${board.name}, and misses its clock of ${top.mhz} MHz, so no bitstream was written. Lower it with --mhz, or try more --seeds`,
    );
  }

  const packed = await pack(packer, join(best.folder, 'routed'));
  await writeOutput(out, {
    owner,
    files: { [routed]: await readFile(join(best.folder, 'routed')), [bitstream]: packed },
  });
  return {
    design: design.name,
    board: board.name,
    ...measurement,
    clockMHz: top.mhz,
    baud: top.baud,
    bitstream: join(out.folder, bitstream),
    routed: join(out.folder, routed),
    load: ['openFPGALoader', ...(board.loader ? ['-b', board.loader] : []), join(out.folder, bitstream)],
    tools: {
      yosys: describeVersion(synthesis.yosys),
      nextpnr: describeVersion(nextpnr),
      [packer.name]: describeVersion(packer),
    },
  };
}
