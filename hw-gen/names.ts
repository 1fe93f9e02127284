/** The names that a module cannot have, because a tool would take them for something else. */
import { isKeyword } from './hdl/keywords.ts';

/**
 * The cells of Yosys's libraries and Intel's and AMD's macros, as patterns with spaces between them.
 * A core's name has an underscore, so cells without one, such as DP16KD, cannot clash with it.
 */
const CAPITAL_CELLS = {
  Lattice: `(SB|ICESTORM|TRELLIS|OXIDE|BB|CONFIG|LUT4|\\w+16K)_\\w+
    (ADC|ALUREG|DDRDLL|DLLDEL|DPHY|DQSBUF|EBR|ECLKDIV|ECLKSYNC|FBMUX)_CORE
    (GSR|I2CFIFO|LRAM|OSC|PCIE|PLL|REFMUX|SGMIICDR)_CORE
    (ACC|BNKREF|DIFFIO|MULT|PREADD|REG|SEIO)\\d\\w*_CORE`,
  Gowin: '([ET]LVDS|MIPI|MUX2|AE350|GTR12)_\\w+ (IDDR|ODDR|IDES\\d|OSER\\d)_MEM ADC_SAR I3C_IOBUF',
  AMD: `(IBUF|OBUF|IOBUF|BUFG|BUFIO|BUFPLL|RAMB|RAM\\d+X|URAM|FIFO\\d|MMCM|PLLE\\d|GT[1HMPXY]|IDDR|IODRP|ISERDES|PPC)\\w*_\\w+
    (FD[CPRS]+E|LUT6|BITSLICE|BSCAN|CAPTURE|DCM|DNA|EFUSE|FRAME|HBM|HPIO|ICAP|PHASER|STARTUP|TEMAC|USR)_\\w+
    (RX|TX|RXTX)_BITSLICE\\w* PCIE_(\\d_\\d|A1|EP) PLL_(ADV|BASE) (IN|OUT)_FIFO HARD_SYNC KEY_CLEAR MASTER_JTAG MULT_AND
    PHY_CONTROL POST_CRC_INTERNAL RIU_OR SPI_ACCESS SUSPEND_SYNC`,
  Intel: 'MISTRAL_\\w+',
  Microchip: 'MICROCHIP_\\w+ \\w+BUFF?_DIFF CLKINT_PRESERVE MACC_PA',
  'Anlogic, Cologne Chip, Efinix, NanoXplore or QuickLogic': '(AL_MAP|CC|EFX|NX|QL)_\\w+',
};
const LOWER_CASE_CELLS = {
  Intel: '(altddio|altera|altiobuf|lpm|fiftyfivenm|twentynm|(arria|cyclone|stratix)(10|i|v)[a-z]*)_\\w+',
  AMD: 'xpm_(cdc|fifo|memory)_\\w+',
};

function vendorOf(name: string): string | undefined {
  const cells = name === name.toUpperCase() ? CAPITAL_CELLS : LOWER_CASE_CELLS;
  const matches = (patterns: string): boolean => new RegExp(`^(${patterns.split(/\s+/).join('|')})$`).test(name);
  return Object.entries(cells).find(([, patterns]) => matches(patterns))?.[0];
}

/** Why a module cannot have this name, or undefined if it can. */
export function nameClash(name: string): string | undefined {
  if (isKeyword(name)) return `"${name}" is a keyword of Verilog or SystemVerilog`;
  const vendor = vendorOf(name);
  return vendor && `"${name}" is reserved for a vendor's cell (${vendor})`;
}
