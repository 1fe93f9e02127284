# Runs icebox_vlog, and adds the DSP blocks and SPRAMs that it leaves out: unbuild.py ICEBOX_FOLDER ARGUMENTS...
# Their wires and settings come from the same .asc file, through IceStorm's database. Writes chip.v.
import contextlib, io, re, runpy, sys

sys.argv.pop(0)
sys.path.insert(0, sys.argv[0])
import icebox

with contextlib.redirect_stdout(io.StringIO()) as printed:
    result = runpy.run_path(sys.argv[0] + "/icebox_vlog")
chip, nets = result["ic"], result["seg2net"]
spare_wires = []


def is_set(x, y, name):
    (bits,) = [entry[0] for entry in chip.tile_db(x, y) if entry[1:3] == ["IpConfig", name]]
    return icebox.tileconfig(chip.tile(x, y)).match(bits)


def net_of(pin, segment):
    if segment in nets:
        return nets[segment]
    if re.match(r"(O_|CO|DATAOUT)", pin):
        spare_wires.append("spare%d" % len(spare_wires))
        return spare_wires[-1]
    # Of the inputs that are not routed, only a clock enable is high.
    return "1'b1" if segment[2].endswith("/cen") else "1'b0"


def connections(places, text_of):
    """Gathers NAME_0, NAME_1 and so on into vectors."""
    vectors = {}
    for key, place in places.items():
        name, index = re.fullmatch(r"(.*?)(?:_(\d+))?", key).groups()
        vectors.setdefault(name, {})[int(index or 0)] = text_of(key, place)
    return ", ".join(".%s({%s})" % (name, ", ".join(bits[i] for i in sorted(bits, reverse=True))) for name, bits in vectors.items())


cells = []
for x, y in chip.dsp_tiles[0]:
    pins = chip.get_dsp_nets_db(x, y)
    if pins["CLK"] in nets:
        settings = connections(chip.get_dsp_config_db(x, y), lambda _, bit: "1'b%d" % is_set(*bit))
        cells.append("SB_MAC16 #(%s) dsp_%d_%d (%s);" % (settings, x, y, connections(pins, net_of)))
for place, entries in icebox.spram_db[chip.device].items():
    pins = dict(entries)
    if is_set(*pins.pop("SPRAM_EN")):
        cells.append("SB_SPRAM256KA spram_%d_%d_%d (%s);" % (*place, connections(pins, net_of)))

# icebox_vlog only marks the inputs of DSP tiles, with wires that it does not declare.
text = re.sub(r"(?m)^/\* DSP.*\n", "", printed.getvalue())
# It also declares each port a second time, which Verilator refuses.
header = re.search(r"module chip \((.*)\);", text)
names = [port.split()[1] for port in header[1].split(", ")]
text = text.replace(header[0], "module chip (%s);\n%s;" % (", ".join(names), header[1].replace(",", ";")))
# And it leaves a PLL's own pad without its port.
for pll in map(icebox.pllinfo_db.get, chip.pll_list()):
    (pin,) = [entry[0] for entry in chip.pinloc_db(result["package"]) if entry[1:] == pll["PLLOUT_A"]]
    text = re.sub(r"PACKAGEPIN\(\w+\)", "PACKAGEPIN(%s)" % result["pcf_data"][(pin,)], text)
added = ["wire %s;" % name for name in spare_wires] + cells + ["endmodule"]
with open("chip.v", "w") as file:
    file.write(text.replace("endmodule", "\n".join(added)))
