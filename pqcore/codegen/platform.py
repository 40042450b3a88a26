"""The memory map, as the runtime and the linker need it."""

from pqcore import memory_map
from pqcore.codegen.intrinsics import GENERATED
from pqcore.config import Config
from pqcore.isa.privileged import Cause, Csr
from pqcore.memory_map import Region

ABORT_STATUS = 125  # pqcore or the runtime ended the run, not the program
LEAST_STACK = 1024


def platform_header(config: Config) -> str:
    """pqcore_platform.h, for C and assembly."""
    values = {}
    for device in ("UART", "CLINT", "FINISHER"):
        values[f"{device}_BASE"] = getattr(memory_map, device).base
        for name, value in vars(memory_map).items():
            if name.startswith(f"{device}_") and isinstance(value, int):
                values[name] = value
    values |= {
        "CSR_EXTENSIONS": Csr.PQEXTENSIONS,
        "REQUIRED_EXTENSIONS": config.extension_id,
        "ABORT_STATUS": ABORT_STATUS,
    }
    names = ", ".join(
        f'[{cause.value}] = "{cause.name.lower().replace("_", " ")}"' for cause in Cause
    )
    return "\n".join(
        [
            f"{GENERATED}\n#ifndef PQCORE_PLATFORM_H\n#define PQCORE_PLATFORM_H\n",
            *(f"#define PQ_{name} {value:#x}" for name, value in values.items()),
            f"#define PQ_CAUSE_NAMES {names}",
            "\n#endif\n",
        ]
    )


def linker_script(ram: Region) -> str:
    """Code, then data, then the stack, which takes all that is left."""
    return f"""{GENERATED}
ENTRY(_start)

PHDRS {{
    code PT_LOAD FLAGS(5);
    variables PT_LOAD FLAGS(6);
    constants PT_LOAD FLAGS(4);
    zeroed PT_LOAD FLAGS(6);
}}

SECTIONS {{
    . = {ram.base:#x};
    .text : {{
        KEEP(*(.text.pq_start))
        *(.text .text.*)
        . = ALIGN(16);
    }} :code

    /* A reset does not reload RAM, so startup copies .data afresh from an image after the code. */
    __data_image = .;
    .data __data_image + SIZEOF(.data) : AT(__data_image) ALIGN(16) {{
        __data_start = .;
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.* .tohost .got .got.*)
        . = ALIGN(16);
        __data_end = .;
    }} :variables

    .rodata : AT(ADDR(.rodata)) {{
        *(.srodata .srodata.* .rodata .rodata.*)
        . = ALIGN(4);
        __constructors_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __constructors_end = .;
    }} :constants

    .bss (NOLOAD) : ALIGN(16) {{
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
        __bss_end = .;
    }} :zeroed

    __stack_limit = . + 16; /* the gap tells this stack from one that ends .bss */
    __stack_top = {ram.end:#x};

    /DISCARD/ : {{ *(.eh_frame .eh_frame_hdr .note .note.* .comment) }}
}}
"""
