/** The functions of the C driver that are particular to a kind of core. driver.ts has the steps that they use. */
import { KEM_NAMES, N, Q } from '../../src/mlkem/params.ts';
import type { EngineInterface, KemInterface } from '../block.ts';
import { KEM_OPERATIONS, type KemOperation, SEED_BYTES, packetsOf } from '../mlkem/interface.ts';
import { isPaired } from '../ntt/commands.ts';

export type Calls = Record<'declarations' | 'definitions', string>;

const KEM_DOCS: Record<KemOperation, string> = {
  keygen: 'ML-KEM.KeyGen_internal. d and z must be fresh random bytes.',
  encaps: 'ML-KEM.Encaps_internal, after the check of ek. m must be fresh random bytes.',
  decaps: 'ML-KEM.Decaps_internal, after the check of dk. A wrong c is no error: it gives an unrelated K.',
};

/** The byte strings whose length depends on the parameter set, each with an operation that gives it. */
const SIZED: Record<string, KemOperation> = { ek: 'keygen', dk: 'keygen', c: 'encaps' };

const KEM_STEPS = `static int send(uintptr_t base, const uint8_t *bytes, uint32_t count) {
  uint32_t promised = 0;
  for (; count > 0; count -= 4, bytes += 4) {
    int result = claim(base, KF_STATUS_INPUT, &promised);
    if (result) return result;
    kf_write(base, KF_DATA_IN,
      bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24);
  }
  return 0;
}

static int receive(uintptr_t base, uint8_t *bytes, uint32_t count) {
  uint32_t promised = 0;
  for (; count > 0; count -= 4) {
    int result = claim(base, KF_STATUS_OUTPUT, &promised);
    if (result) return result;
    uint32_t word = kf_read(base, KF_DATA_OUT);
    for (int i = 0; i < 4; i++) *bytes++ = (uint8_t)(word >> 8 * i);
  }
  return 0;
}

/* The core keeps nothing between commands, so an abandoned one can simply be erased. */
static int begin(uintptr_t base, unsigned op, unsigned set) {
  if (set >= ${KEM_NAMES.length} || !(KF_FEATURES_SETS_VALUE >> set & 1)) return KF_BAD_ARGUMENT;
  const uint32_t command = KF_COMMAND_OP(op) | KF_COMMAND_SET(set);
  int result = start(base, command);
  if (result != KF_ABANDONED) return result;
  result = kf_zeroize(base);
  return result ? result : start(base, command);
}`;

function kemCalls({ operations }: KemInterface): Calls {
  const length = (name: string): string => (name in SIZED ? `KF_${name.toUpperCase()}_BYTES(set)` : `${SEED_BYTES}`);
  const sizes = Object.entries(SIZED).map(([name, operation]) => {
    const choices = KEM_NAMES.map((set, code) => `(set) == ${code} ? ${packetsOf(operation, set).output[name]}u : `);
    return `#define ${length(name)} (${choices.join('')}0u)`;
  });
  const calls = KEM_OPERATIONS.filter((operation) => operations.includes(operation)).map((operation) => {
    const { input, output } = packetsOf(operation, KEM_NAMES[0]);
    const parameter = (name: string): string => (name in SIZED ? `uint8_t *${name}` : `uint8_t ${name}[${SEED_BYTES}]`);
    const parameters = [
      ...Object.keys(input).map((name) => `const ${parameter(name)}`),
      ...Object.keys(output).map(parameter),
    ];
    const signature = `int kf_${operation}(uintptr_t base, unsigned set,\n    ${parameters.join(', ')})`;
    const steps = (step: string, packet: object): string[] =>
      Object.keys(packet).map((name) => `  if (!result) result = ${step}(base, ${name}, ${length(name)});`);
    return {
      declaration: `/* ${KEM_DOCS[operation]} */\n${signature};`,
      definition: [
        `${signature} {`,
        `  int result = begin(base, KF_OP_${operation.toUpperCase()}, set);`,
        ...steps('send', input),
        ...steps('receive', output),
        '  return result ? result : finish(base);',
        '}',
      ].join('\n'),
    };
  });
  return {
    declarations: [
      `/* The lengths of FIPS 203's byte strings. set is a KF_SET_ code. Buffers need no alignment. */\n${sizes.join('\n')}`,
      ...calls.map(({ declaration }) => declaration),
    ].join('\n\n'),
    definitions: [KEM_STEPS, ...calls.map(({ definition }) => definition)].join('\n\n'),
  };
}

function engineCalls({ commands }: EngineInterface): Calls {
  const pairing = commands
    .filter(isPaired)
    .map((name) => ` || (op == KF_OP_${name.toUpperCase()} && a == b)`)
    .join('');
  const load = `int kf_load(uintptr_t base, unsigned dst, const uint16_t poly[${N}])`;
  const unload = `int kf_unload(uintptr_t base, unsigned a, uint16_t poly[${N}])`;
  const compute = 'int kf_compute(uintptr_t base, unsigned op, unsigned dst, unsigned a, unsigned b)';
  return {
    declarations: `/* Fills a slot. Every coefficient must be below ${Q}. */
${load};

/* Reads a slot. */
${unload};

/* Runs any other KF_OP_ code on slots. Give 0 for a slot that it does not use. */
${compute};`,
    definitions: `static int begin(uintptr_t base, unsigned op, unsigned dst, unsigned a, unsigned b) {
  const unsigned slots = KF_FEATURES_SLOTS_VALUE;
  if (op >= ${commands.length} || dst >= slots || a >= slots || b >= slots) return KF_BAD_ARGUMENT;
  return start(base, KF_COMMAND_OP(op) | KF_COMMAND_DST(dst) |
    KF_COMMAND_A(a) | KF_COMMAND_B(b));
}

${load} {
  /* No branch depends on one coefficient, which may be secret. */
  uint32_t borrows = 0, promised = 0;
  for (int i = 0; i < ${N}; i++) borrows |= (uint32_t)${Q - 1} - poly[i];
  int result = borrows >> 31 ? KF_BAD_ARGUMENT : begin(base, KF_OP_LOAD, dst, 0, 0);
  for (int i = 0; i < ${N} && !result; i += 2) {
    result = claim(base, KF_STATUS_INPUT, &promised);
    if (!result) kf_write(base, KF_DATA_IN, poly[i] | (uint32_t)poly[i + 1] << 16);
  }
  return result ? result : finish(base);
}

${unload} {
  uint32_t promised = 0;
  int result = begin(base, KF_OP_UNLOAD, 0, a, 0);
  for (int i = 0; i < ${N} && !result; i += 2) {
    result = claim(base, KF_STATUS_OUTPUT, &promised);
    if (result) break;
    uint32_t word = kf_read(base, KF_DATA_OUT);
    poly[i] = (uint16_t)word;
    poly[i + 1] = (uint16_t)(word >> 16);
  }
  return result ? result : finish(base);
}

${compute} {
  if (op == KF_OP_LOAD || op == KF_OP_UNLOAD${pairing}) return KF_BAD_ARGUMENT;
  int result = begin(base, op, dst, a, b);
  return result ? result : finish(base);
}`,
  };
}

export function driverCalls(face: KemInterface | EngineInterface): Calls {
  return face.kind === 'kem' ? kemCalls(face) : engineCalls(face);
}
