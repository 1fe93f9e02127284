/** The C driver: the registers as macros, the steps that all commands share, and a function for each operation. */
import type { Device } from './device.ts';
import { driverCalls } from './driver-calls.ts';
import type { Register } from './register-map.ts';

/** In the templates, `kf_` and `KF_` stand for the core's name, so that the drivers of two cores can be linked. */
function named(template: string, top: string): string {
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

function header({ map }: Device, declarations: string): string {
  return `#ifndef KF_H
#define KF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every function takes the address of the registers, and returns KF_RESULT_OK, which is 0,
 * another RESULT code, or one of these. One caller at a time may use a core. */
#define KF_BAD_ARGUMENT (-1) /* the core does not have it; nothing was started */
#define KF_TIMED_OUT (-2)    /* STATUS did not change as it should; zeroize to recover */
#define KF_ABANDONED (-3)    /* an earlier command still waits for its data; zeroize to recover */
#define KF_WRONG_CORE (-4)   /* ID or FEATURES is not this driver's */

/* Checks that the core at this address is the one that the driver was generated for. */
int kf_probe(uintptr_t base);

/* Abandons whatever is under way, erases the core, and waits until that is done. */
int kf_zeroize(uintptr_t base);

${declarations}

/* The registers, by their byte offsets. README.md describes each field. */

${Object.values(map).map(macros).join('\n\n')}

/* With KF_CUSTOM_IO defined, the driver reaches the registers through these two functions of yours. */
uint32_t kf_read(uintptr_t base, uint32_t offset);
void kf_write(uintptr_t base, uint32_t offset, uint32_t word);

#ifdef __cplusplus
}
#endif

#endif
`;
}

function source({ map }: Device, definitions: string): string {
  const expected = ({ name: register, fields }: Register): string =>
    fields.map(({ name }) => `KF_${register}_${name}(KF_${register}_${name}_VALUE)`).join(' |\n    ');
  return `/* How many times to read STATUS before giving up. A read takes at least 2 of the core's cycles. */
#ifndef KF_POLLS
#define KF_POLLS 1000000u
#endif

#ifndef KF_CUSTOM_IO
uint32_t kf_read(uintptr_t base, uint32_t offset) {
  return *(volatile uint32_t *)(base + offset);
}

void kf_write(uintptr_t base, uint32_t offset, uint32_t word) {
  *(volatile uint32_t *)(base + offset) = word;
}
#endif

/* Waits for one of the flags, or for the core to be idle. */
static int wait_for(uintptr_t base, uint32_t flags, uint32_t *status) {
  for (uint32_t polls = 0; polls < KF_POLLS; polls++) {
    *status = kf_read(base, KF_STATUS);
    if ((*status & flags) || !(*status & KF_STATUS_BUSY)) return 0;
  }
  return KF_TIMED_OUT;
}

static int start(uintptr_t base, uint32_t command) {
  uint32_t status;
  if (wait_for(base, KF_STATUS_INPUT | KF_STATUS_OUTPUT, &status)) return KF_TIMED_OUT;
  if (status & KF_STATUS_BUSY) return KF_ABANDONED;
  kf_write(base, KF_COMMAND, command);
  return 0;
}

/* Accounts for one word of DATA_IN or DATA_OUT. STATUS is read only once the words that it last
 * promised are used up. If the command has ended instead, this returns its result. */
static int claim(uintptr_t base, uint32_t flag, uint32_t *promised) {
  if (*promised == 0) {
    uint32_t status;
    if (wait_for(base, flag, &status)) return KF_TIMED_OUT;
    if (!(status & flag)) return KF_STATUS_RESULT_OF(status) ? (int)KF_STATUS_RESULT_OF(status) : KF_WRONG_CORE;
    *promised = KF_STATUS_WORDS_OF(status);
  }
  --*promised;
  return 0;
}

static int finish(uintptr_t base) {
  uint32_t status;
  return wait_for(base, 0, &status) ? KF_TIMED_OUT : (int)KF_STATUS_RESULT_OF(status);
}

int kf_probe(uintptr_t base) {
  const uint32_t id =
    ${expected(map.ID)};
  const uint32_t features =
    ${expected(map.FEATURES)};
  return kf_read(base, KF_ID) == id && kf_read(base, KF_FEATURES) == features ? 0 : KF_WRONG_CORE;
}

int kf_zeroize(uintptr_t base) {
  kf_write(base, KF_CONTROL, KF_CONTROL_ZEROIZE);
  int result = finish(base);
  return result == KF_RESULT_ZEROIZED ? 0 : result ? result : KF_WRONG_CORE;
}

${definitions}
`;
}

/** The header and the source, by file name. */
export function driverFiles(device: Device, origin: string): Record<string, string> {
  const top = device.core.name;
  const { declarations, definitions } = driverCalls(device.face);
  const head = `/* A freestanding C99 driver for ${top}_axil and ${top}_wb.\n *\n * ${origin} */\n\n`;
  return {
    [`${top}.h`]: head + named(header(device, declarations), top),
    [`${top}.c`]: `${head}#include "${top}.h"\n\n${named(source(device, definitions), top)}`,
  };
}
