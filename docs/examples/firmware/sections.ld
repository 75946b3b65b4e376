/* Each board's script gives the memories, and includes this. */
ENTRY(Reset_Handler)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) } > FLASH
  .data : ALIGN(4) { data_start = .; *(.ramfunc) *(.data .data.*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  data_load = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(4) { bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(4); bss_end = .; } > RAM AT > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
}
