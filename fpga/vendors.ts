/** How Yosys maps to each kind of FPGA, and what its cells take up. */

export interface Resources {
  readonly luts: number;
  readonly ffs: number;
  readonly dsps: number;
  /** With the SPRAMs. */
  readonly brams: number;
  readonly sprams: number;
}

export interface Vendor {
  /** What `luts` counts. */
  readonly lutName: string;
  /** Yosys's command, less `-top`. With `dsp`, it may put multipliers in DSP blocks. */
  readonly synth: (dsp: boolean) => string;
  /** Yosys's files that declare the cells. The first has their models. */
  readonly libraries: readonly string[];
  /** By a pattern of the cell's type. */
  readonly cells: readonly (readonly [RegExp, Partial<Resources>])[];
  /** Whether a flip-flop takes a LUT's place, unless it alone reads a LUT and so can share that one's. */
  readonly flipFlopsTakeLuts?: boolean;
}

const ICE40: Vendor = {
  lutName: 'Logic cells',
  synth: (dsp) => `synth_ice40${dsp ? ' -dsp' : ''}`,
  libraries: ['+/ice40/cells_sim.v'],
  cells: [
    [/^SB_LUT4$/, { luts: 1 }],
    [/^SB_DFF/, { ffs: 1 }],
    [/^SB_MAC16$/, { dsps: 1 }],
    [/^SB_RAM40_4K/, { brams: 1 }],
    [/^SB_SPRAM256KA$/, { brams: 1, sprams: 1 }],
    [/^SB_CARRY$/, {}],
  ],
  flipFlopsTakeLuts: true,
};

const ECP5: Vendor = {
  lutName: 'LUT4',
  synth: (dsp) => `synth_ecp5${dsp ? '' : ' -nodsp'}`,
  libraries: ['+/ecp5/cells_sim.v', '+/ecp5/cells_bb.v'],
  cells: [
    [/^LUT4$/, { luts: 1 }],
    [/^CCU2C$/, { luts: 2 }],
    // Four LUTs hold the words, and the write port takes two more.
    [/^TRELLIS_DPR16X4$/, { luts: 6 }],
    [/^TRELLIS_FF$/, { ffs: 1 }],
    [/^MULT18X18D$/, { dsps: 1 }],
    [/^(DP|PDPW)16KD$/, { brams: 1 }],
    [/^(PFUMX|L6MUX21)$/, {}],
  ],
};

const XC7: Vendor = {
  lutName: 'LUT6',
  synth: (dsp) => `synth_xilinx -family xc7 -flatten -nowidelut -noiopad -noclkbuf${dsp ? '' : ' -nodsp'}`,
  libraries: ['+/xilinx/cells_sim.v'],
  cells: [
    [/^(LUT\d|INV|SRL16E|SRLC(16|32)E|RAM(32|64)X1S)$/, { luts: 1 }],
    [/^(RAM(32|64)X1D|RAM128X1S)$/, { luts: 2 }],
    [/^(RAM(32|64)M|RAM128X1D|RAM256X1S)$/, { luts: 4 }],
    [/^FD[RSCP]E$/, { ffs: 1 }],
    [/^DSP48E1$/, { dsps: 1 }],
    // In tiles of 36 kbit, as Vivado and the papers count them.
    [/^RAMB18E1$/, { brams: 0.5 }],
    [/^RAMB36E1$/, { brams: 1 }],
    [/^(CARRY4|MUXF[78])$/, {}],
  ],
};

const GOWIN: Vendor = {
  lutName: 'LUT4',
  synth: () => 'synth_gowin -nowidelut -noiopads',
  libraries: ['+/gowin/cells_sim.v'],
  cells: [
    [/^(LUT\d|ALU)$/, { luts: 1 }],
    [/^RAM16SDP4$/, { luts: 4 }],
    [/^DFF/, { ffs: 1 }],
    // In multipliers of 18 × 18 bits.
    [/^MULT9X9$/, { dsps: 0.5 }],
    [/^MULT18X18$/, { dsps: 1 }],
    [/^MULT36X36$/, { dsps: 4 }],
    [/^(S?DP|SP)(X9)?B?$/, { brams: 1 }],
    [/^(GND|VCC|MUX2_LUT\d)$/, {}],
  ],
};

export const VENDORS: Readonly<Record<'ice40' | 'ecp5' | 'xc7' | 'gowin', Vendor>> = {
  ice40: ICE40,
  ecp5: ECP5,
  xc7: XC7,
  gowin: GOWIN,
};
