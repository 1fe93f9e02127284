import { N } from '../../src/mlkem/params.ts';

/**
 * How polynomials lie in memory. A word holds two consecutive coefficients for each butterfly, so the bits of a
 * coefficient's index are, from the top: the word, the lane (the butterfly), and one bit for even or odd.
 * The order is that of FIPS 203 before and after every command.
 */
export interface Geometry {
  readonly lanes: number;
  readonly laneBits: number;
  /** Words in a polynomial. */
  readonly words: number;
  readonly wordBits: number;
  /** Polynomials that commands can name. One more, with this number, is the engine's own scratch space. */
  readonly slots: number;
  /** Coefficients in a beat of either stream. */
  readonly beat: number;
  readonly beatsPerWord: number;
  readonly memory: 'block' | 'distributed';
  /** How many copies there are of each control that goes to all lanes. */
  readonly regions: number;
  /**
   * Whether synthesis maps the control logic by itself. Otherwise it lets that grow as deep as the adders, which leaves
   * no time for the wires across a wide engine.
   */
  readonly controlApart: boolean;
}

export function geometryOf(config: {
  butterflies: number;
  polynomials: number;
  streamWidth: number;
  memory?: Geometry['memory'];
}): Geometry {
  const { butterflies: lanes, polynomials: slots, streamWidth: beat, memory = 'block' } = config;
  const words = N / 2 / lanes;
  const isWide = lanes >= 16;
  return {
    lanes,
    laneBits: Math.log2(lanes),
    words,
    wordBits: Math.log2(words),
    slots,
    beat,
    beatsPerWord: (2 * lanes) / beat,
    memory,
    regions: isWide ? lanes : 1,
    controlApart: isWide,
  };
}
