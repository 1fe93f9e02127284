/** The C that hands a command's buffers to the DMA. */
import { DMA_PAGE_BITS } from '../register-map.ts';
import type { Code } from './call.ts';

export const DMA_CODE: Code = {
  declarations: `/* The DMA moves a call's input if all its input buffers are aligned to 4 bytes, and likewise its output.
 * The driver cannot see a cache or an MMU, so it uses the DMA only if one of these is defined:
 *
 *   KF_DMA_COHERENT  a pointer is a bus address, and no cache or write buffer lies between
 *   KF_CUSTOM_DMA    you supply these three functions
 *
 * A job and its buffers must be left alone, and where they are, until it is finished. */
#define KF_DMA_UNREACHABLE UINTPTR_MAX
/* The buffer's bus address, or KF_DMA_UNREACHABLE to have the CPU copy it. */
uintptr_t kf_dma_address(const void *buffer, uint32_t bytes);
/* Before the DMA reads or writes a buffer: make the CPU's writes to it reach memory. */
void kf_dma_flush(const void *buffer, uint32_t bytes);
/* After the DMA has written a buffer: drop the CPU's cached copy. */
void kf_dma_invalidate(void *buffer, uint32_t bytes);`,

  definitions: `#if defined(KF_CUSTOM_DMA)
#define DMA_ADDRESS(buffer, bytes) kf_dma_address(buffer, bytes)
#define DMA_FLUSH(buffer, bytes) kf_dma_flush(buffer, bytes)
#define DMA_INVALIDATE(buffer, bytes) kf_dma_invalidate(buffer, bytes)
#elif defined(KF_DMA_COHERENT) && WHOLE_WORDS
/* Only the compiler must be told that memory is shared. */
#define DMA_ADDRESS(buffer, bytes) ((uintptr_t)(buffer))
#define DMA_FLUSH(buffer, bytes) __asm__ volatile("" : : "r"(buffer) : "memory")
#define DMA_INVALIDATE(buffer, bytes) __asm__ volatile("" : : : "memory")
#elif defined(KF_DMA_COHERENT)
#error "KF_DMA_COHERENT needs GCC or Clang, and a little-endian CPU: define KF_CUSTOM_DMA instead"
#else
#define DMA_ADDRESS(buffer, bytes) KF_DMA_UNREACHABLE
#define DMA_FLUSH(buffer, bytes) (void)(buffer)
#define DMA_INVALIDATE DMA_FLUSH
#endif

/* An unaligned m or K goes through the job, so that the long string beside it can still go by DMA.
 * Not behind a cache, where the job would share its lines with the caller's stack. */
#if defined(KF_DMA_COHERENT) && !defined(KF_CUSTOM_DMA)
#define CAN_STAGE(seed, bytes, partner) ((bytes) == sizeof job->stage && !IS_ALIGNED(seed) && IS_ALIGNED(partner))
#else
#define CAN_STAGE(seed, bytes, partner) 0
#endif

#define DMA_ADDRESS_LIMIT 0x${(2 ** 32 - 2 ** DMA_PAGE_BITS).toString(16)}u

/* Gives a direction's buffers to the DMA, from the register at this offset on, if it can reach both. */
static int lend(uintptr_t base, uint32_t offset,
    const void *first, uint32_t first_bytes, const void *second, uint32_t second_bytes) {
  if (first_bytes == 0) return 0;
  const uintptr_t first_at = DMA_ADDRESS(first, first_bytes);
  const uintptr_t second_at = second_bytes ? DMA_ADDRESS(second, second_bytes) : 0;
  if ((first_at | second_at) % 4 || first_at >= DMA_ADDRESS_LIMIT || second_at >= DMA_ADDRESS_LIMIT) return 0;
  DMA_FLUSH(first, first_bytes);
  WRITE(offset, (uint32_t)first_at);
  WRITE(offset + 4, first_bytes);
  if (second_bytes == 0) return 1;
  DMA_FLUSH(second, second_bytes);
  WRITE(offset + 8, (uint32_t)second_at);
  WRITE(offset + 12, second_bytes);
  return 1;
}`,
};
