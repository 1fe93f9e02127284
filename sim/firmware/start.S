/* PicoRV32 starts at 0, and takes interrupts at 0x10. */
#define RETIRQ .insn r CUSTOM_0, 0, 2, zero, zero, zero
#define CALLER_SAVED ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7

.macro each_register access
  .set offset, 0
  .irp register, CALLER_SAVED
    \access \register, offset(sp)
    .set offset, offset + 4
  .endr
.endm

  .section .vectors, "ax"
  .option norelax
  .global reset
reset:
  la sp, stack_top
  jal main
  j host_exit

  .org 0x10
interrupt:
  addi sp, sp, -64
  each_register sw
  jal on_interrupt
  each_register lw
  addi sp, sp, 64
  RETIRQ

  /* Firmware that enables the interrupt brings a handler of its own. */
  .weak on_interrupt
on_interrupt:
  ebreak
