/** Everything that is written for a core, by relative path. */
import type { Block } from './block.ts';
import { driverFiles } from './bus/driver.ts';
import type { FrontEnds } from './bus/ports.ts';
import { axiExample } from './docs/bus.ts';
import { type Parts, datasheet } from './docs/datasheet.ts';
import { exampleTestbench } from './docs/example.ts';
import { fusesocCore } from './docs/fusesoc.ts';
import { writeVerilog } from './hdl/verilog.ts';

type Files = Record<string, string>;

export const DATASHEET = 'README.md';

function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}

/** The front ends have a folder of their own, so that `*.v` is the bare `core` and has one top module. */
export function folderOf(block: Block, core: Files, buses: FrontEnds | undefined, parts: Parts, origin: string): Files {
  const { name: top, doc } = block.module;
  const tops = buses ? [buses.axil, buses.wishbone] : [];
  const around = tops.flatMap((each) => Object.entries(writeVerilog(each, origin))).filter(([name]) => !(name in core));
  const demonstrated = [block, ...(buses ? [{ module: buses.axil, example: axiExample(buses.device) }] : [])];
  const benches = demonstrated.map((each) => [`${each.module.name}_example.v`, exampleTestbench(each, origin)]);

  const bus = under('bus', Object.fromEntries(around));
  const driver = under('driver', buses ? driverFiles(buses.device, origin) : {});
  const examples = under('example', Object.fromEntries(benches));
  return {
    ...core,
    ...bus,
    ...driver,
    ...examples,
    [DATASHEET]: datasheet(block, buses, parts, origin),
    [`${top}.core`]: fusesocCore(top, doc[0]!, { core, bus, driver, examples }, origin),
  };
}
