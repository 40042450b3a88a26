/* The boot ROM: starts the stored program, or takes one from the serial port.
 *
 * docs/loader.md has the protocol, and pqcore/fpga/boot.py defines the names in capitals. All of
 * RAM belongs to the program and the ROM cannot be read as data, so there is no stack and no
 * table. Routines that call others return through `outer` instead of ra. */

#define uart     s0
#define board    s1
#define checksum s2 /* of the bytes received or sent since it was last set */
#define prime    s3
#define in_flash s4 /* nonzero while frames come from the flash */
#define command  s5
#define address  s6
#define end      s7
#define cause    s8
#define status   s9
#define outer    s10

    .option norelax /* so that every linker gives the same bytes */

    .macro add_to_checksum byte
    xor checksum, checksum, \byte
    mul checksum, checksum, prime
    .endm

    .macro send_constant value
    li a1, \value
    jal outer, send_field
    .endm

    .text
    .globl _start
_start:
    li uart, UART_BASE
    li board, BOARD_CONTROL
    li prime, CHECKSUM_PRIME
    li in_flash, 0
    li status, 0
#if HAS_FLASH
    sw zero, 0(board) /* a reset may have cut a read short */
#endif

1:  lbu t0, UART_STATUS(uart) /* drop the input that the last program left */
    andi t0, t0, UART_RECEIVED
    beqz t0, 2f
    lbu t0, UART_DATA(uart)
    j 1b

2:  lw t1, 0(board)
    li cause, CAUSE_BREAK
    andi t0, t1, BOARD_AFTER_BREAK
    bnez t0, loader
    andi t0, t1, BOARD_AFTER_EXIT
    beqz t0, stored_program
    li cause, CAUSE_EXIT
    srli status, t1, BOARD_STATUS_SHIFT
    jal s11, greet /* twice, because a host that missed it would wait for ever */
    j loader

stored_program:
#if HAS_FLASH
    li a0, FLASH_WAKE << 24 /* the FPGA leaves the flash in deep power-down */
    li a1, 8
    jal flash_command
    sw zero, 0(board)
    li t0, FLASH_WAKE_CYCLES
1:  addi t0, t0, -1
    bnez t0, 1b
    li a0, FLASH_READ << 24 | FLASH_OFFSET
    li a1, 32
    jal flash_command
    li in_flash, 1
    j next_frame
#else
    andi t0, t1, BOARD_INCOMPLETE
    beqz t0, start_program
#endif

no_program:
#if HAS_FLASH
    sw zero, 0(board)
    li in_flash, 0
#endif
    li cause, CAUSE_NO_PROGRAM
loader:
    jal s11, greet

/* The flash holds the same frames that a host would send. */
next_frame:
    li checksum, CHECKSUM_START
    jal receive_byte
    mv command, a0
    li t0, COMMAND_WRITE
    beq command, t0, 1f
    li t0, COMMAND_CHECK
    beq command, t0, 1f
    li t0, COMMAND_RUN
    beq command, t0, 1f
    bnez in_flash, no_program
    j next_frame

1:  jal outer, receive_word
    mv address, a1
    jal outer, receive_word
    add end, address, a1
    mv a2, checksum
    jal outer, receive_word
    bne a1, a2, refuse /* before a damaged address can do harm */
    li t0, COMMAND_CHECK
    beq command, t0, check
    li t0, COMMAND_RUN
    beq command, t0, run

write:
#if !HAS_FLASH
    li t0, BOARD_INCOMPLETE
    sw t0, 0(board)
#endif
    beq address, end, 2f
1:  jal receive_byte
    sb a0, 0(address)
    addi address, address, 1
    bne address, end, 1b
2:  mv a2, checksum
    jal outer, receive_word
    bne a1, a2, refuse
answer:
    bnez in_flash, next_frame
    jal outer, send_field
    j next_frame

check:
    li checksum, CHECKSUM_START
    beq address, end, 2f
1:  lbu t0, 0(address)
    addi address, address, 1
    add_to_checksum t0
    bne address, end, 1b
2:  mv a1, checksum
    j answer

run:
    bnez in_flash, start_program
    jal outer, send_field
start_program:
    sw zero, 0(board) /* the program is complete, and the flash is released */
    fence.i
    li t0, RAM_BASE
    jr t0

/* Where the next frame begins is now unknown, so only a BREAK carries on. */
refuse:
    bnez in_flash, no_program
    not a1, a2
    jal outer, send_field
1:  j 1b

/* Sends the greeting, and returns through s11. */
greet:
    li checksum, CHECKSUM_START
    .irp byte, MARKER
    li a0, \byte
    jal send_byte
    .endr
    send_constant VERSION
    mv a1, cause
    jal outer, send_field
    mv a1, status
    jal outer, send_field
    .irp field, DESCRIPTION
    send_constant \field
    .endr
    mv a1, checksum
    jal outer, send_field
    li a0, '\r'
    jal send_byte
    li a0, '\n'
    jal send_byte
    jr s11

/* Sends a space, and a1 as eight hexadecimal digits. */
send_field:
    li a0, ' '
    jal send_byte
    li t2, 8
1:  srli a0, a1, 28
    slli a1, a1, 4
    li t0, 10
    bltu a0, t0, 2f
    addi a0, a0, 'a' - '0' - 10
2:  addi a0, a0, '0'
    jal send_byte
    addi t2, t2, -1
    bnez t2, 1b
    jr outer

/* Sends a0. */
send_byte:
    lbu t0, UART_STATUS(uart)
    andi t0, t0, UART_CAN_SEND
    beqz t0, send_byte
    sb a0, UART_DATA(uart)
    add_to_checksum a0
    ret

/* Receives a1, low byte first. */
receive_word:
    li a1, 0
    li t2, 4
1:  jal receive_byte
    srli a1, a1, 8
    slli a0, a0, 24
    or a1, a1, a0
    addi t2, t2, -1
    bnez t2, 1b
    jr outer

/* Receives a0. */
receive_byte:
#if HAS_FLASH
    bnez in_flash, flash_byte
#endif
1:  lbu t0, UART_STATUS(uart)
    andi t0, t0, UART_RECEIVED
    beqz t0, 1b
    lbu a0, UART_DATA(uart)
    add_to_checksum a0
    ret

#if HAS_FLASH
/* SPI mode 0: the flash takes a bit as the clock rises, and gives one after it falls. */
flash_byte:
    li a0, 0
    li t3, BOARD_FLASH_SELECT
    li t4, BOARD_FLASH_SELECT | BOARD_FLASH_CLOCK
    .rept 8
    sw t3, 0(board)
    slli a0, a0, 1
    sw t4, 0(board)
    lw t0, 0(board)
    andi t0, t0, BOARD_FLASH_DATA
    or a0, a0, t0
    .endr
    add_to_checksum a0
    ret

/* Selects the flash, and sends it the upper a1 bits of a0. */
flash_command:
    srli t0, a0, 31
    ori t0, t0, BOARD_FLASH_SELECT
    sw t0, 0(board)
    slli a0, a0, 1
    ori t1, t0, BOARD_FLASH_CLOCK
    sw t1, 0(board)
    addi a1, a1, -1
    sw t0, 0(board)
    bnez a1, flash_command
    ret
#endif
