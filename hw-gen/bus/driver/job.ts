/**
 * The C that starts and finishes any command.
 *
 * It fails closed with no help from the CPU's bus-error input. A word that is added or lost leaves the command short
 * of input, with output to spare, or with an access refused, and each of those shows in STATUS. A bus that reads as
 * ones shows REFUSED, and one that reads as zeros shows a command that neither runs nor has ended.
 */
import { type Peripheral, canAbort } from '../peripheral.ts';
import type { Code } from './call.ts';
import { copyCode } from './copy.ts';

const DMA_FIELDS = `
  unsigned by_dma;
  uint32_t stage[8];`;

const declarationsOf = ({
  dma,
}: Peripheral): string => `/* Each command has a call that blocks, and one whose name ends in _start. That one returns once the input
 * is on its way, and kf_finish must follow it before any other command starts.
 *
 * A call that fails leaves zeros in all its output buffers. */
typedef struct {
  /* These are the driver's own. */
  int result;
  void *output[2];
  uint32_t output_bytes[2];${dma ? DMA_FIELDS : ''}
} kf_job;

/* Waits for the job's command, takes its output, and returns its result, or that of a start that failed. */
int kf_finish(uintptr_t base, kf_job *job);

/* Whether the command has come as far as it can without kf_finish. */
int kf_ready(uintptr_t base);

/* After a start: makes irq rise once kf_ready is true. DONE alone would not do, because it waits
 * until the output has been read. Sleep only if this returns 0; otherwise go on to kf_finish.
 * It also fails, harmlessly, if the handler has run before it returns. */
int kf_irq_enable(uintptr_t base);

/* Lowers irq. This is all that a handler needs to do, and it may interrupt any other call. */
void kf_irq_disable(uintptr_t base);`;

const POLLING = `#define NO_COMMAND UINT32_MAX
/* What makes a command wait for the driver. */
#define NEEDS (KF_STATUS_INPUT | KF_STATUS_OUTPUT | KF_STATUS_REFUSED)
#define IS_WORKING(status) (((status) & (NEEDS | KF_STATUS_BUSY)) == KF_STATUS_BUSY)

/* Reads STATUS until the command has ended or needs the driver, or the time is up. */
#define AWAIT(status) \\
  for (uint32_t polls = KF_POLLS; status = READ(KF_STATUS), IS_WORKING(status) && --polls > 0;) continue

/* Why STATUS is not as the driver expects. A command that has failed by itself gives its own result. */
static int failure(uint32_t status) {
  if (IS_WORKING(status)) return KF_TIMED_OUT;
  if (status & (NEEDS | KF_STATUS_BUSY)) return KF_BUS_FAULT;
  return KF_STATUS_RESULT_OF(status) ? (int)KF_STATUS_RESULT_OF(status) : KF_BUS_FAULT;
}

int kf_ready(uintptr_t base) {
  const uint32_t status = READ(KF_STATUS);
  return !IS_WORKING(status);
}

int kf_irq_enable(uintptr_t base) {
  const uint32_t events = KF_IRQ_ENABLE_DONE | KF_IRQ_ENABLE_REFUSED |
    KF_IRQ_ENABLE_INPUT | KF_IRQ_ENABLE_OUTPUT;
  WRITE(KF_IRQ_ENABLE, events);
  return READ(KF_IRQ_ENABLE) == events ? 0 : KF_BUS_FAULT;
}

void kf_irq_disable(uintptr_t base) {
  WRITE(KF_IRQ_ENABLE, 0);
}

/* Writes CONTROL, and waits until the core is idle. An earlier refusal stays in STATUS, and is no obstacle. */
static int stop(uintptr_t base, uint32_t action, uint32_t *status) {
  WRITE(KF_CONTROL, action);
  for (uint32_t polls = 0; polls < KF_POLLS; polls++) {
    *status = READ(KF_STATUS);
    if (*status & (KF_STATUS_INPUT | KF_STATUS_OUTPUT)) return KF_BUS_FAULT;
    if (!(*status & KF_STATUS_BUSY)) return 0;
  }
  return KF_TIMED_OUT;
}

int kf_zeroize(uintptr_t base) {
  uint32_t status;
  const int result = stop(base, KF_CONTROL_ZEROIZE, &status);
  if (result) return result;
  return KF_STATUS_RESULT_OF(status) == KF_RESULT_ZEROIZED ? 0 : KF_BUS_FAULT;
}`;

const ABORT = `int kf_abort(uintptr_t base) {
  uint32_t status;
  const int result = stop(base, KF_CONTROL_ABORT, &status);
  return result ? result : confirm(base, status);
}`;

const STEPS = `/* STATUS reads as zero on a dead bus, but also after a command, if a handler has cleared DONE. */
static int confirm(uintptr_t base, uint32_t status) {
  return status == 0 && (READ(KF_STATUS) != 0 || kf_probe(base)) ? KF_BUS_FAULT : 0;
}

/* Waits until the core is idle with no event left over, so that any later one is the next command's. */
static int prepare(uintptr_t base) {
  for (uint32_t polls = 0; polls < KF_POLLS; polls++) {
    WRITE(KF_CONTROL, KF_CONTROL_CLEAR_DONE | KF_CONTROL_CLEAR_ERROR);
    const uint32_t status = READ(KF_STATUS);
    if (!(status & (NEEDS | KF_STATUS_BUSY | KF_STATUS_DONE))) return 0;
    if (status & KF_STATUS_REFUSED) return KF_BUS_FAULT;
    if (status & NEEDS) return KF_ABANDONED;
  }
  return KF_TIMED_OUT;
}

/* Volatile, so that the compiler neither drops it nor calls memset. */
static void wipe(volatile uint8_t *bytes, uint32_t count) {
  while (count > 0) bytes[--count] = 0;
}

#define SET_OUTPUTS(first, first_bytes, second, second_bytes) \\
  (job->output[0] = first, job->output_bytes[0] = first_bytes, \\
   job->output[1] = second, job->output_bytes[1] = second_bytes)`;

/** An engine's polynomials would not survive a zeroize, so only the caller may choose that. */
function recovery(peripheral: Peripheral): string | undefined {
  if (peripheral.interface.kind === 'engine') return undefined;
  return canAbort(peripheral) ? 'kf_abort' : 'kf_zeroize';
}

const STAGING = `/* The bits of a job's by_dma. */
#define DMA_WRITES 1u
#define STAGED_INPUT 2u
#define STAGED_OUTPUT 4u

static void copy_seed(volatile uint8_t *to, const uint8_t *from) {
  for (int i = 0; i < 32; i++) to[i] = from[i];
}

static void erase_stage(kf_job *job) {
  for (int i = 0; i < 8; i++) ((volatile uint32_t *)job->stage)[i] = 0;
}

`;

/** The DMA has read all of m before it writes K, so one stage serves both. */
const LEND_BUFFERS = `\
  unsigned by_dma = 0;
  void *target = job->output[0];
  if (((uintptr_t)second | (uintptr_t)target) % 4) {
    if (CAN_STAGE(second, second_bytes, first)) {
      copy_seed((uint8_t *)job->stage, second);
      second = job->stage;
      by_dma = STAGED_INPUT;
    }
    if (CAN_STAGE(target, job->output_bytes[0], job->output[1])) {
      target = job->stage;
      by_dma |= STAGED_OUTPUT;
    }
  }
  if (lend(base, KF_DMA_IN0_ADDRESS, first, first_bytes, second, second_bytes)) {
    command |= KF_COMMAND_DMA_IN;
    first_bytes = second_bytes = 0;
  }
  if (lend(base, KF_DMA_OUT0_ADDRESS, target, job->output_bytes[0], job->output[1], job->output_bytes[1])) {
    command |= KF_COMMAND_DMA_OUT;
    by_dma |= DMA_WRITES;
  }
  job->by_dma = by_dma;
`;

const RECLAIM_BUFFERS = `\
  const unsigned by_dma = job->by_dma;
  if (by_dma & DMA_WRITES) {
    DMA_INVALIDATE(job->output[0], job->output_bytes[0]);
    if (job->output_bytes[1]) DMA_INVALIDATE(job->output[1], job->output_bytes[1]);
  }
  if (by_dma & (STAGED_INPUT | STAGED_OUTPUT)) {
    if ((by_dma & DMA_WRITES) && (by_dma & STAGED_OUTPUT)) copy_seed(job->output[0], (uint8_t *)job->stage);
    erase_stage(job);
  }
`;

function startAndFinish(peripheral: Peripheral): string {
  const { dma } = peripheral;
  const recover = recovery(peripheral);
  const afterFailure = recover ? `if (result < 0 && result != KF_BAD_ARGUMENT) ${recover}(base);` : '(void)base;';
  const afterAbandonment = `  if (result == KF_ABANDONED && !(result = ${recover}(base))) result = prepare(base);\n`;
  return `${dma ? STAGING : ''}/* Leaves nothing of a failed command in ${recover ? 'the core or in ' : ''}the caller's buffers. */
static int fail(uintptr_t base, kf_job *job, int result) {
  ${afterFailure}${dma ? '\n  erase_stage(job);' : ''}
  wipe(job->output[0], job->output_bytes[0]);
  wipe(job->output[1], job->output_bytes[1]);
  return job->result = result;
}

static int start(uintptr_t base, kf_job *job, uint32_t command,
    const void *first, uint32_t first_bytes, const void *second, uint32_t second_bytes) {
  int result = command == NO_COMMAND ? KF_BAD_ARGUMENT : prepare(base);
${recover ? afterAbandonment : ''}\
  if (result) return fail(base, job, result);
${dma ? LEND_BUFFERS : ''}\
  WRITE(KF_COMMAND, command);
  if (!(READ(KF_STATUS) & (KF_STATUS_BUSY | KF_STATUS_DONE))) return fail(base, job, KF_BUS_FAULT);
  job->result = 0;
  if (first_bytes) result = MOVE(send, first, first_bytes);
  if (second_bytes && !result) result = MOVE(send, second, second_bytes);
  return result ? fail(base, job, result) : 0;
}

int kf_finish(uintptr_t base, kf_job *job) {
  int result = job->result;
  if (result) return result;
  if (job->output_bytes[0]${dma ? ' && !(job->by_dma & DMA_WRITES)' : ''}) {
    result = MOVE(receive, job->output[0], job->output_bytes[0]);
    if (job->output_bytes[1] && !result) result = MOVE(receive, job->output[1], job->output_bytes[1]);
  }
  if (!result) {
    uint32_t status;
    AWAIT(status);
    if (status != KF_STATUS_DONE) result = status ? failure(status) : confirm(base, status);
  }
${dma ? RECLAIM_BUFFERS : ''}\
  if (result) return fail(base, job, result);
  job->result = KF_BAD_ARGUMENT; /* a job is finished only once */
  return 0;
}`;
}

export function jobCode(peripheral: Peripheral): Code {
  const abort = {
    declarations: `/* Abandons the command under way, if there is one, and erases its secrets${peripheral.map.SLOTS ? '. The key slots stay' : ''}. */
int kf_abort(uintptr_t base);`,
    definitions: ABORT,
  };
  const optional = (key: keyof Code): string[] => (canAbort(peripheral) ? [abort[key]] : []);
  return {
    declarations: [...optional('declarations'), declarationsOf(peripheral)].join('\n\n'),
    definitions: [
      POLLING,
      copyCode(peripheral.fifo.depth),
      STEPS,
      ...optional('definitions'),
      startAndFinish(peripheral),
    ].join('\n\n'),
  };
}
