/** A polynomial engine behind the front end. */
import { N, Q } from '../../src/mlkem/params.ts';
import { times } from '../../src/times.ts';
import { COEFFICIENT_BITS } from '../arith/coefficient.ts';
import type { EngineInterface } from '../block.ts';
import { defineEnum } from '../hdl/enum.ts';
import { all, atLeast, pack } from '../hdl/logic.ts';
import type { Module } from '../hdl/module.ts';
import { type Signal, mux } from '../hdl/signal.ts';
import { STATUSES } from '../mlkem/interface.ts';
import { isPaired } from '../ntt/commands.ts';
import type { Technology } from '../tech/technology.ts';
import type { Peripheral } from './peripheral.ts';
import { MAX_FIFO_WORDS, OWN_RESULTS, WORD_BITS, byteField, registerMap } from './register-map.ts';

/** A coefficient takes half a word, as in an array of uint16_t. */
const HALF = WORD_BITS / 2;

function isBelow(value: Signal, bound: number): Signal {
  return atLeast(value, bound).not();
}

export function enginePeripheral(
  core: Module,
  engine: EngineInterface,
  { blockRam }: Technology,
): Peripheral<EngineInterface> {
  const { slots, beat } = engine.geometry;
  const operations = defineEnum('op', engine.commands);
  const codes = operations.names.map((name, value) => ({ name, value }));
  const respace = (value: Signal, from: number, to: number): Signal =>
    pack(
      times(beat, (i) => value.slice(i * from, COEFFICIENT_BITS)),
      to,
    );
  return {
    core,
    interface: engine,
    map: registerMap({
      kind: 2,
      features: [{ ...byteField('SLOTS', 0, 'how many polynomials the engine holds'), value: slots }],
      command: [
        byteField('OP', 0, 'the operation', codes),
        byteField('DST', 1, 'the slot of the result'),
        byteField('A', 2, 'the slot of the first operand'),
        byteField('B', 3, 'the slot of the second operand'),
      ],
      results: [{ name: 'ok', value: 0, doc: STATUSES.ok }, OWN_RESULTS.zeroized],
      word: `two coefficients below ${Q}, of ${HALF} bits each, the first one lowest`,
    }),
    // An engine's clock is too fast for a slow block RAM, even with a register after it.
    fifo: {
      ...(blockRam.slowOutput ? { depth: 16, style: 'distributed' } : { depth: MAX_FIFO_WORDS, style: 'block' }),
      erases: false,
    },
    retimesFifo: false,
    dma: false,
    beatBits: beat * HALF,
    toCore: (value) => respace(value, HALF, COEFFICIENT_BITS),
    fromCore: (value) => respace(value, COEFFICIENT_BITS, HALF),
    acceptsCommand: ({ OP, ...places }) =>
      all(
        isBelow(OP!, codes.length),
        ...Object.values(places).map((slot) => isBelow(slot, slots)),
        operations
          .is(OP!, ...engine.commands.filter(isPaired))
          .and(places['A']!.equals(places['B']!))
          .not(),
      ),
    acceptsWord: (word) => all(...times(2, (i) => isBelow(word.slice(i * HALF, HALF), Q))),
    wordsOf: (packet, { OP }) => mux(operations.is(OP!, packet === 'input' ? 'load' : 'unload'), N / 2, 0),
    erasure: [
      ...times(slots, (DST) => ({ OP: operations.code('load'), DST })),
      // Only a product writes the scratch space, and only an unload the registers of the output stream.
      { OP: operations.code('basemul') },
      { OP: operations.code('unload') },
    ],
  };
}
