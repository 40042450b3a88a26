"""The memory map, as the runtime and the linker need it."""

from pqcore import memory_map
from pqcore.config import Config
from pqcore.isa.privileged import Cause, Csr
from pqcore.toolchain.intrinsics import GENERATED

ABORT_STATUS = 125  # pqcore or the runtime ended the run, not the program
LEAST_STACK = 1024
# Clang aligns a frame by clearing sp's low bits, which the guard does not watch. That cannot take
# sp past a limit which is aligned as well.
STACK_LIMIT_ALIGNMENT = 256

# Their first values, and the main thread's copy. See firmware/libc/thread_locals.c.
_THREAD_LOCALS = """
    .tdata : ALIGN(64) {
        __tdata_start = .;
        KEEP(*(.tdata.pq_anchor))
        *(.tdata .tdata.*)
        __tdata_end = .;
    }
    .tbss : { *(.tbss .tbss.* .tcommon) }
    ASSERT(ALIGNOF(.tdata) <= 64 && ALIGNOF(.tbss) <= 64,
           "a thread-local variable can be aligned to at most 64 bytes")
"""
_THREAD_LOCAL_BLOCK = """
        . = ALIGN(64);
        __tls_block = .;
        . += MAX(ADDR(.tbss) + SIZEOF(.tbss), __tdata_end) - __tdata_start;
        __tls_block_end = .;"""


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
        "CSR_STACK_LIMIT": Csr.PQSTACKLIMIT,
        "STACK_LIMIT_ALIGNMENT": STACK_LIMIT_ALIGNMENT,
        "LEAST_STACK": LEAST_STACK,
    }
    names = ", ".join(f'[{cause.value}] = "{cause.text}"' for cause in Cause)
    return "\n".join(
        [
            f"{GENERATED}\n#ifndef PQCORE_PLATFORM_H\n#define PQCORE_PLATFORM_H\n",
            *(f"#define PQ_{name} {value:#x}" for name, value in values.items()),
            f"#define PQ_CAUSE_NAMES {names}",
            "\n#endif\n",
        ]
    )


def linker_script(config: Config, *, thread_locals: bool = False) -> str:
    """Code, then data, then the heap and the stack, which share all that is left."""
    ram = config.ram
    # In banked RAM, data that shared the code's bank would stall fetch.
    data_base = config.code.end if config.single_port_ram else ram.base
    return f"""{GENERATED}
ENTRY(_start)

SECTIONS {{
    . = {ram.base:#x};
    .text : {{
        *(.text.init .text.pq_start)
        *(.text .text.*)
        . = ALIGN(16);
    }}

    .rodata MAX(., {data_base:#x}) : {{
        *(.srodata .srodata.* .rodata .rodata.*)
    }}
{_THREAD_LOCALS if thread_locals else ""}
    .data : {{
        . = ALIGN(4);
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
        __constructors_start = .;
        KEEP(*(.preinit_array))
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __constructors_end = .;
        *(.pq_kept)
        . = ALIGN(16);
        __data_start = .;
        *(.data .data.*)
        __global_pointer$ = . + 0x800;
        *(.sdata .sdata.* .tohost .got .got.*)
    }}

    /* The linker puts a program's own writable sections here, so they are restored too. */

    .bss : ALIGN(16) {{
        __data_end = .;
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
        __bss_end = .;
        *(.noinit .noinit.*){_THREAD_LOCAL_BLOCK if thread_locals else ""}
        . = ALIGN(16);
        __data_backup = .;
        . += __data_end - __data_start;
        . += 16; /* tells our stack from one of the program's own that ends here */
        . = ALIGN({STACK_LIMIT_ALIGNMENT});
        __stack_limit = .;
    }}

    __stack_top = {ram.end:#x};

    /DISCARD/ : {{ *(.eh_frame .eh_frame_hdr .note .note.* .comment) }}
}}
"""
