WARNINGS := -Wall -Wextra -Werror
PQCORE_CFLAGS := -O2 -ffreestanding $(WARNINGS)
include ../core/pqcore.mk

program.hex: program.elf
	$(PQCORE_PREFIX)objcopy -O binary $< program.bin
	od -An -v -tx4 program.bin > $@

program.elf: main.c link.ld $(PQCORE_LIB)
	$(PQCORE_CC) $(PQCORE_ARCH) $(PQCORE_CFLAGS) $(PQCORE_INCLUDES) -nostdlib -T link.ld \
	    main.c $(PQCORE_LIB) -o $@

verilator/Vsoc: soc.v $(PQCORE_DIR)/pqcore.v
	verilator --binary --Mdir verilator --top-module soc $^

soc.vvp: soc.v $(PQCORE_DIR)/pqcore.v
	iverilog -g2001 -o $@ $^
