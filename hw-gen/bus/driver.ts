/** The C driver's files: the registers as macros, and the code of driver/ around them. */
import { type Code, joinCode } from './driver/call.ts';
import { WHOLE_WORDS } from './driver/copy.ts';
import { DMA_CODE } from './driver/dma.ts';
import { COEFFICIENT_ACCESS, engineCode } from './driver/engine.ts';
import { jobCode } from './driver/job.ts';
import { BYTE_ACCESS, kemCode } from './driver/kem.ts';
import type { Peripheral } from './peripheral.ts';
import type { Register } from './register-map.ts';

/** In the templates, `kf_` and `KF_` stand for the core's name, so that the drivers of two cores can be linked. */
export function named(template: string, top: string): string {
  return template.replaceAll(/\b(kf|KF)_/g, (stem) => `${stem === 'kf_' ? top : top.toUpperCase()}_`);
}

const hex = (value: number): string => `0x${value.toString(16)}u`;

function macros({ name: register, offset, doc, fields }: Register): string {
  const lines = fields.flatMap(({ name, from, width, value, codes = [] }) => {
    const stem = `#define KF_${register}_${name}`;
    if (width === 1) return [`${stem} ${hex(2 ** from)}`];
    return [
      `${stem}_OF(word) (((word) >> ${from}) & ${hex(2 ** width - 1)})`,
      `${stem}(value) ((uint32_t)(value) << ${from})`,
      ...(value === undefined ? [] : [`${stem}_VALUE ${hex(value)}`]),
      ...codes.map((code) => `#define KF_${name}_${code.name.toUpperCase().replaceAll('-', '_')} ${code.value}`),
    ];
  });
  return [`/* ${doc}. */`, `#define KF_${register} ${hex(offset)}`, ...lines].join('\n');
}

/** The driver's own failures, which count down from -1. */
function failures({ interface: core, map }: Peripheral): string {
  const recovery = core.kind === 'engine' ? '; zeroize to recover' : '';
  const codes = [
    ['BAD_ARGUMENT', 'the core does not have it; nothing was started'],
    ['TIMED_OUT', `STATUS did not change as it should${recovery}`],
    ['ABANDONED', `an earlier command still waits for its data${recovery}`],
    ['WRONG_CORE', "ID or FEATURES is not this driver's"],
    ['BUS_FAULT', `a word was lost, added or refused, or the bus is dead${recovery}`],
    ...(core.kind === 'kem' ? [['SELF_TEST_FAILED', 'the core gave a wrong answer: do not use it']] : []),
    ...(map.SLOTS ? [['NO_EMPTY_SLOT', "the self-test could not try the slots' commands"]] : []),
  ];
  return codes.map(([name, doc], i) => `#define KF_${name} (${-1 - i}) /* ${doc} */`).join('\n');
}

function header(peripheral: Peripheral, declarations: string): string {
  return `#ifndef KF_H
#define KF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every function takes the address of the registers, and returns KF_RESULT_OK, which is 0,
 * another RESULT code, or one of these. One caller at a time may use a core. */
${failures(peripheral)}

/* Checks that the core at this address is the one that the driver was generated for. */
int kf_probe(uintptr_t base);

/* Abandons whatever is under way, erases the core${peripheral.map.SLOTS ? ' and its key slots' : ''}, and waits until that is done. */
int kf_zeroize(uintptr_t base);

${declarations}

/* The registers, by their byte offsets. README.md describes each field. */

${Object.values(peripheral.map).map(macros).join('\n\n')}

/* With KF_CUSTOM_IO defined, the driver reaches the registers through these two functions of yours. */
uint32_t kf_read(uintptr_t base, uint32_t offset);
void kf_write(uintptr_t base, uint32_t offset, uint32_t word);

#ifdef __cplusplus
}
#endif

#endif
`;
}

function source({ map }: Peripheral, definitions: string): string {
  const expected = ({ name: register, fields }: Register): string =>
    fields.map(({ name }) => `KF_${register}_${name}(KF_${register}_${name}_VALUE)`).join(' |\n    ');
  return `/* How many times to read STATUS before giving up. A read takes at least 2 of the core's cycles. */
#ifndef KF_POLLS
#define KF_POLLS 1000000u
#endif

/* Macros, because a compiler that saves space would make a call for each word. */
#ifdef KF_CUSTOM_IO
#define READ(offset) kf_read(base, offset)
#define WRITE(offset, word) kf_write(base, offset, word)
#else
#define READ(offset) (*(volatile uint32_t *)(base + (offset)))
#define WRITE(offset, word) (*(volatile uint32_t *)(base + (offset)) = (word))

uint32_t kf_read(uintptr_t base, uint32_t offset) {
  return READ(offset);
}

void kf_write(uintptr_t base, uint32_t offset, uint32_t word) {
  WRITE(offset, word);
}
#endif

int kf_probe(uintptr_t base) {
  const uint32_t id =
    ${expected(map.ID)};
  const uint32_t features =
    ${expected(map.FEATURES)};
  return READ(KF_ID) == id && READ(KF_FEATURES) == features ? 0 : KF_WRONG_CORE;
}

${definitions}
`;
}

function driverCode(peripheral: Peripheral): Code {
  const core = peripheral.interface;
  const [access, calls] = core.kind === 'kem' ? [BYTE_ACCESS, kemCode(core)] : [COEFFICIENT_ACCESS, engineCode(core)];
  return joinCode([
    { definitions: `${access}\n\n${WHOLE_WORDS}` },
    peripheral.dma ? DMA_CODE : {},
    jobCode(peripheral),
    calls,
  ]);
}

/** The header and the source, by file name. */
export function driverFiles(peripheral: Peripheral, origin: string): Record<string, string> {
  const top = peripheral.core.name;
  const { declarations, definitions } = driverCode(peripheral);
  const head = `/* A freestanding C99 driver for ${top}_axil and ${top}_wb.\n *\n * ${origin} */\n\n`;
  return {
    [`${top}.h`]: head + named(header(peripheral, declarations), top),
    [`${top}.c`]: `${head}#include "${top}.h"\n\n${named(source(peripheral, definitions), top)}`,
  };
}

/** Firmware that sleeps while the core works, by file name. */
export function interruptExample({ core: { name: top } }: Peripheral, origin: string): Record<string, string> {
  const code = `/* Yours to write. As RISC-V's WFI and Arm's do, wait_for_interrupt must return when an interrupt is
 * pending, though it is masked: otherwise one could slip in just before the CPU sleeps. */
void mask_interrupts(void);
void unmask_interrupts(void);
void wait_for_interrupt(void);

/* Call this from the handler of the core's irq. */
void kf_on_interrupt(uintptr_t base);

/* Call this in place of kf_finish, after any call whose name ends in _start. */
int kf_finish_asleep(uintptr_t base, kf_job *job);

void kf_on_interrupt(uintptr_t base) {
  kf_irq_disable(base);
}

int kf_finish_asleep(uintptr_t base, kf_job *job) {
  mask_interrupts();
  while (!kf_ready(base) && kf_irq_enable(base) == 0) {
    wait_for_interrupt();
    unmask_interrupts(); /* the handler runs here */
    mask_interrupts();
  }
  kf_irq_disable(base);
  unmask_interrupts();
  return kf_finish(base, job);
}
`;
  const head = `/* An example of firmware that sleeps while ${top} works.\n *\n * ${origin} */\n\n#include "${top}.h"\n\n`;
  return { [`${top}_interrupts.c`]: head + named(code, top) };
}
