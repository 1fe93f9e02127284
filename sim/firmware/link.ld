/* All in one RAM of 64 KiB. Its top 16 bytes are the host's, and the stack grows down from them. */
MEMORY { ram (rwx) : ORIGIN = 0, LENGTH = 56K }
ENTRY(reset)
stack_top = 0xfff0;

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata* .srodata*) } > ram
  .data : { *(.data* .sdata*) *(.sbss* .bss* COMMON) } > ram
}
