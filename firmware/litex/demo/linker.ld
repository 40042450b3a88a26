/* Code lies in main RAM. Data and the stack lie in whichever RAM is the core's local memory. */
INCLUDE generated/output_format.ld
INCLUDE generated/regions.ld
INCLUDE data.ld
ENTRY(_start)

SECTIONS {
    .text : {
        KEEP(*crt0.o(.text))
        *(.text .text.*)
        *(.srodata .srodata.* .rodata .rodata.*)
        . = ALIGN(8);
    } > main_ram

    .data : ALIGN(8) {
        _fdata = .;
        *(.data .data.* .sdata .sdata.* .got .got.*)
        . = ALIGN(8);
        _edata = .;
    } > pqcore_data AT > main_ram

    .bss : ALIGN(8) {
        _fbss = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(8);
        _ebss = .;
    } > pqcore_data

    /DISCARD/ : { *(.eh_frame) }
}

_fdata_rom = LOADADDR(.data);
_fstack = ORIGIN(pqcore_data) + LENGTH(pqcore_data);
