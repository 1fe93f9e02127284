"""Builds a LiteX SoC around a generated core: python litex_soc.py TOP PICORV32_FOLDER BUS_STANDARD, in its folder."""

import importlib
import sys
from pathlib import Path
from types import SimpleNamespace

from migen import ClockDomain, Display, Finish, If, Signal

from litex.build.generic_platform import GenericPlatform, Pins
from litex.soc.integration import export
from litex.soc.integration.soc_core import SoCCore

top, cpu_folder, bus_standard = sys.argv[1:]
sys.path.insert(0, ".")
# LiteX looks for its CPU's Verilog in this package, which conda-forge does not have.
sys.modules["pythondata_cpu_picorv32"] = SimpleNamespace(data_location=cpu_folder)

OUTPUT, HOST_EXIT = 0xFFF0, 0xFFFC
MAX_CYCLES = 2_000_000

platform = GenericPlatform("none", [("clk", 0, Pins(1))], name="litex")
soc = SoCCore(
    platform,
    clk_freq=int(1e6),
    cpu_type="picorv32",
    bus_standard=bus_standard,
    integrated_rom_size=0x10000,
    integrated_rom_mode="rwx",
    integrated_rom_init=[1],
    # These have CSRs, whose names conda-forge's Migen cannot find on Python 3.11 or later.
    with_ctrl=False,
    with_timer=False,
    with_uart=False,
)
soc.cd_sys = ClockDomain("sys")
cycle = Signal(32, name="cycle", reset_less=True)
soc.comb += [soc.cd_sys.clk.eq(platform.request("clk")), soc.cd_sys.rst.eq(cycle < 4)]
core = getattr(importlib.import_module(f"{top}_litex"), f"add_{top}")(soc)

cpu = soc.cpu.idbus
soc.sync += [
    cycle.eq(cycle + 1),
    If(cpu.ack & cpu.we & (cpu.adr == OUTPUT), Display("word %x", cpu.dat_w)),
    If(cpu.ack & cpu.we & (cpu.adr == HOST_EXIT), Display("exit %d", cpu.dat_w), Finish()),
    If(soc.cpu.trap & ~soc.cd_sys.rst | (cycle == MAX_CYCLES), Display("stuck"), Finish()),
]

if hasattr(core, "random"):
    # Beat n is n in every byte, from 1.
    beat = Signal(8, name="beat", reset=1)
    lanes = len(core.random.data) // 8
    soc.comb += [core.random.valid.eq(1), core.random.data.eq(beat * int("01" * lanes, 16)), core.sideload.ready.eq(1)]
    soc.sync += [
        If(core.random.ready, beat.eq(beat + 1)),
        If(core.sideload.valid, Display("sideload %x", core.sideload.data)),
    ]

if hasattr(core, "dma"):
    soc.sync += If(core.dma.ack, Display("dma"))

soc.finalize()
fragment = soc.get_fragment()
platform.finalize(fragment)
platform.get_verilog(fragment, name="litex").write("litex.v")
Path("sources.txt").write_text("\n".join(source[0] for source in platform.sources))
Path("mem.h").write_text(export.get_mem_header(soc.mem_regions))
Path("soc.h").write_text(export.get_soc_header(soc.constants, with_access_functions=False))
