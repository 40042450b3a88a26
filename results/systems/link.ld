SECTIONS {
    . = 0x80000000;
    .text : { KEEP(*(.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : {
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.* .sbss .sbss.* .data .data.* .bss .bss.*)
    }
}
