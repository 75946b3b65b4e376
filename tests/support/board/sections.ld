/* Follows a MEMORY command. QEMU puts .data where it runs and starts with zeros in RAM, so start-up copies nothing. */
ENTRY(Reset_Handler)
stack_top = ORIGIN(RAM) + LENGTH(RAM);
heap_limit = stack_top - 1M;
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
  .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } > FLASH
  .init_array : {
    __init_array_start = .;
    KEEP(*(SORT(.init_array.*))) KEEP(*(.init_array))
    __init_array_end = .;
  } > FLASH
  .fini_array : {
    __fini_array_start = .;
    KEEP(*(SORT(.fini_array.*))) KEEP(*(.fini_array))
    __fini_array_end = .;
  } > FLASH
  .data : { *(.data .data.*) } > RAM
  .bss : { *(.bss .bss.* COMMON) } > RAM
  heap_start = ORIGIN(RAM) + 2M;
  end = heap_start;
}
