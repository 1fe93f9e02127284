/** The units that write and read the store, which holds every byte string of an operation. */
import { times } from '../../../src/times.ts';
import { all, any, firstOf, isAllOnes, next, pack } from '../../hdl/logic.ts';
import { type Body, type Module, defineModule } from '../../hdl/module.ts';
import { BIT, below, bits } from '../../hdl/range.ts';
import { type Signal, concat, mux, signal } from '../../hdl/signal.ts';
import { STORE_BLOCKS, TWIN_OFFSET } from '../shape.ts';
import { Held, type UnitContext, type UnitInput, between, unitPorts } from './unit.ts';

/** Walks through the instruction's region, one word for each `step`. */
function walk(
  m: Body,
  { layout, shape }: UnitContext,
  { start, argument }: Record<UnitInput, Signal>,
  active: Signal,
  step: Signal,
): Record<'block' | 'word' | 'atEnd', Signal> {
  const word = m.state('word', below(shape.blockWords));
  const block = m.state('block', below(STORE_BLOCKS));
  const given = layout.number(argument, 'more');
  const more = m.state('more', given.range);
  const enable = m.wire('next_block', start.or(step.and(isAllOnes(word))));
  m.update(word, next(word), { reset: 0, enable: step });
  m.update(block, mux(active, next(block), layout.number(argument, 'address')), { enable });
  m.update(more, mux(active, more.subtract(1).low(more.width), given), { enable });
  const atEnd = m.wire('at_end', isAllOnes(word).and(more.equals(0)));
  between(m, active, start, step.and(atEnd));
  return { block, word, atEnd };
}

type WriterInput = `${'in' | 'sponge' | 'encoder'}_${'valid' | 'data'}` | 'in_last' | UnitInput;
type WriterOutput = 'busy' | 'in_ready' | 'sponge_ready' | 'too_short' | 'too_long' | 'write' | 'address' | 'data';

export function writer(context: UnitContext): Module<WriterInput, WriterOutput> {
  const { arithmetic, layout, shape } = context;
  const word = [bits(shape.wordBits), ''] as const;
  const spec = {
    name: `${arithmetic.prefix}_writer`,
    doc: "Writes a region of the store, and checks the input packet's length.",
    inputs: {
      ...unitPorts(layout),
      in_valid: [BIT, ''],
      in_data: word,
      in_last: [BIT, ''],
      sponge_valid: [BIT, ''],
      sponge_data: word,
      encoder_valid: [BIT, ''],
      encoder_data: word,
    },
    outputs: {
      busy: '',
      in_ready: '',
      sponge_ready: '',
      too_short: '',
      too_long: '',
      write: 'to the store',
      address: '',
      data: '',
    },
  } as const;

  return defineModule(spec, (m, inputs) => {
    const { in_valid, in_data, in_last, sponge_valid, sponge_data, encoder_valid, encoder_data } = inputs;
    const held = new Held(m, layout, inputs);
    const [fromInput, fromSponge, fromEncoder] = ['input', 'sponge', 'encoder'].map((name) =>
      held.is('source', name),
    ) as [Signal, Signal, Signal];
    const busy = m.state('busy', BIT);
    const step = m.wire(
      'step',
      busy.and(
        firstOf(
          [
            [fromInput, in_valid],
            [fromSponge, sponge_valid],
            [fromEncoder, encoder_valid],
          ],
          1,
        ),
      ),
    );
    const { block, word: offset, atEnd } = walk(m, context, inputs, busy, step);
    const taken = m.wire('taken', step.and(fromInput));
    const due = m.wire('last_is_due', atEnd.and(held.number('last')));
    const sources = [
      [fromInput, in_data],
      [fromSponge, sponge_data],
      [fromEncoder, encoder_data],
    ] as const;
    return {
      busy,
      in_ready: busy.and(fromInput),
      sponge_ready: busy.and(fromSponge),
      too_short: all(taken, in_last, due.not()),
      too_long: all(taken, in_last.not(), due),
      write: m.register('write', step, { reset: 0 }),
      address: m.register('address', concat(block, offset)),
      data: m.register('data', firstOf(sources, 0), { enable: step }),
    };
  });
}

type ReaderOutput =
  'busy' | 'address' | 'advance' | 'to_sponge' | 'to_decoder' | 'to_output' | 'data' | 'last' | 'different';

export function reader(
  context: UnitContext,
  name: string,
): Module<UnitInput | 'stored' | `${'sponge' | 'decoder' | 'output'}_ready`, ReaderOutput> {
  const { arithmetic, layout, shape } = context;
  const spec = {
    name: `${arithmetic.prefix}_${name}`,
    doc: `Reads a region of the store. To compare, it reads each word and then its twin, ${TWIN_OFFSET} blocks higher.`,
    inputs: {
      ...unitPorts(layout),
      stored: [bits(shape.wordBits), 'from the store, one advance after its address'],
      sponge_ready: [BIT, ''],
      decoder_ready: [BIT, ''],
      output_ready: [BIT, ''],
    },
    outputs: {
      busy: '',
      address: 'to the store',
      advance: '',
      to_sponge: 'data is valid, for the sponge',
      to_decoder: '',
      to_output: '',
      data: '',
      last: '',
      different: 'some comparison since reset found a difference',
    },
  } as const;

  return defineModule(spec, (m, inputs) => {
    const held = new Held(m, layout, inputs);
    const [toSponge, toDecoder, toOutput] = [
      held.is('to', 'sponge'),
      held.is('to', 'decoder'),
      held.is('to', 'output', 'either'),
    ];
    const comparing = held.is('to', 'comparer');
    const [active, valid, different, inTwin] = ['active', 'valid', 'different', 'in_twin'].map((each) =>
      m.state(each, BIT),
    ) as [Signal, Signal, Signal, Signal];
    const ready = firstOf(
      [
        [toSponge, inputs.sponge_ready],
        [toDecoder, inputs.decoder_ready],
        [toOutput, inputs.output_ready],
      ],
      1,
    );
    const advance = m.wire('advance', ready.or(valid.not()));
    m.comment('Implicit rejection: after a difference, "either" reads the twin, in the same number of cycles.');
    const either = layout.is(inputs.argument, 'to', 'either');
    m.update(inTwin, mux(active, inTwin.xor(comparing), either.and(different)));
    const step = m.wire('step', all(active, advance, comparing.not().or(inTwin)));
    const { block, word, atEnd } = walk(m, context, inputs, active, step);

    const stage = (each: string, value: Signal, reset?: number): Signal =>
      m.register(each, value, { enable: advance, reset });
    const answered = stage('answered', active, 0);
    m.update(valid, answered, { enable: advance, reset: 0 });
    const data = stage('data', inputs.stored);
    m.comment("While the store gives a word's twin, data still holds the word.");
    const paired = m.register('paired', all(active, comparing, inTwin), { reset: 0 });
    const bytes = times(data.width / 8, (i) =>
      data
        .slice(8 * i, 8)
        .equals(inputs.stored.slice(8 * i, 8))
        .not(),
    );
    const differs = m.register('differs', mux(paired, pack(bytes, 1), 0), { reset: 0 });
    m.update(different, different.or(differs.equals(0).not()), { reset: 0 });
    return {
      busy: any(active, answered, valid),
      address: concat(block.add(mux(inTwin, TWIN_OFFSET, signal(0))).low(block.width), word),
      advance,
      to_sponge: valid.and(toSponge),
      to_decoder: valid.and(toDecoder),
      to_output: valid.and(toOutput),
      data,
      last: stage(
        'last_word',
        stage('was_at_end', atEnd.and(held.value('ends', layout.number(inputs.argument, 'last')))),
      ),
      different,
    };
  });
}
