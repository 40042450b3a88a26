# make -C pqcore_cpu/demo BUILD_DIR=$PWD/build/sim
#
# BUILD_DIR is LiteX's output folder, and gets demo/demo.bin.
BUILD_DIR ?= $(abspath ../../build/sim)
OUT := $(BUILD_DIR)/demo

ifeq ($(wildcard $(BUILD_DIR)/pqcore_core/pqcore.mk),)
$(error $(BUILD_DIR) has no SoC with pqcore. Run LiteX first, and give its output folder as BUILD_DIR)
endif

include $(BUILD_DIR)/software/include/generated/variables.mak
include $(SOC_DIRECTORY)/software/common.mak

$(OUT)/demo.bin: $(OUT)/demo.elf
	$(OBJCOPY) -O binary $< $@

# The library is built with its own options: LiteX's -Os would slow it.
PQCORE_PREFIX := $(TARGET_PREFIX)
PQCORE_BUILD := $(OUT)/library
include $(BUILD_DIR)/pqcore_core/pqcore.mk

CFLAGS += $(PQCORE_INCLUDES) -Wextra -Werror

$(OUT)/demo.elf: $(OUT)/crt0.o $(OUT)/main.o $(PQCORE_LIB) linker.ld
	$(CC) $(LDFLAGS) -L$(PQCORE_DIR) -T linker.ld -N -Wl,--gc-sections -o $@ $(filter %.o %.a,$^) \
	    $(PACKAGES:%=-L$(BUILD_DIR)/software/%) -Wl,--whole-archive -lbase -Wl,--no-whole-archive \
	    -Wl,--start-group -lc -lcompiler_rt -Wl,--end-group

$(OUT)/main.o: main.c
	@mkdir -p $(@D)
	$(compile)

$(OUT)/crt0.o: ../crt0.S
	@mkdir -p $(@D)
	$(assemble)

-include $(OUT)/main.d $(OUT)/crt0.d
