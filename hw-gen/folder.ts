/** Everything that is written for a core, by relative path. */
import type { Block } from './block.ts';
import { cryptoKemFiles } from './bus/crypto-kem.ts';
import { driverFiles, interruptExample } from './bus/driver.ts';
import { litexWrapper } from './bus/litex.ts';
import type { FrontEnds } from './bus/front-ends.ts';
import { svdFile } from './bus/svd.ts';
import { axiExample } from './docs/bus-example.ts';
import { type Parts, datasheet } from './docs/datasheet.ts';
import { exampleTestbench } from './docs/example.ts';
import { fusesocCore } from './docs/fusesoc.ts';
import { writeVerilog } from './hdl/verilog.ts';

type Files = Record<string, string>;

export const DATASHEET = 'README.md';

function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}

/** What other tools and existing software need to use a core on a bus. */
function adaptersOf({ module, interface: ports }: Block, buses: FrontEnds, verilog: Files, origin: string): Files {
  const { name: top, doc } = module;
  const registers = Object.values(buses.peripheral.map);
  const sources = Object.keys(verilog).filter((path) => path !== `bus/${buses.axil.name}.v`);
  return {
    ...under('crypto_kem', ports.kind === 'kem' ? cryptoKemFiles(top, ports, origin) : {}),
    ...under('example', interruptExample(buses.peripheral, origin)),
    [`${top}.svd`]: svdFile(top, doc[0]!, registers, origin),
    [`${top}_litex.py`]: litexWrapper(top, buses.wishbone, sources, registers, origin),
  };
}

/** The front ends have a folder of their own, so that `*.v` is the bare `core` and has one top module. */
export function folderOf(block: Block, core: Files, buses: FrontEnds | undefined, parts: Parts, origin: string): Files {
  const { name: top, doc } = block.module;
  const tops = buses ? [buses.axil, buses.wishbone] : [];
  const around = tops.flatMap((each) => Object.entries(writeVerilog(each, origin))).filter(([name]) => !(name in core));
  const demonstrated = [block, ...(buses ? [{ module: buses.axil, example: axiExample(buses.peripheral) }] : [])];
  const benches = demonstrated.map((each) => [`${each.module.name}_example.v`, exampleTestbench(each, origin)]);

  const bus = under('bus', Object.fromEntries(around));
  const driver = under('driver', buses ? driverFiles(buses.peripheral, origin) : {});
  const examples = under('example', Object.fromEntries(benches));
  const adapters = buses ? adaptersOf(block, buses, { ...core, ...bus }, origin) : {};
  return {
    ...core,
    ...bus,
    ...driver,
    ...adapters,
    ...examples,
    [DATASHEET]: datasheet(block, buses, parts, origin),
    [`${top}.core`]: fusesocCore(top, doc[0]!, { core, bus, driver: { ...driver, ...adapters }, examples }, origin),
  };
}
