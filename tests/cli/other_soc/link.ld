SECTIONS {
    . = 0x20000000;
    .text : { *(.start) *(.text .text.*) LONG(0) LONG(0) } /* the core reads two words ahead */
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    . = ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.*) }
}
