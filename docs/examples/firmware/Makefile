# An ordinary GCC project. To build it with thimble: make CC=thimble-cc
CC = arm-none-eabi-gcc
BOARD = microbit

microbit_CPU = -mcpu=cortex-m0
mps2-an386_CPU = -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
mps2-an505_CPU = -mcpu=cortex-m33 -mfloat-abi=hard -mfpu=fpv5-sp-d16

MACHINE = -mthumb $($(BOARD)_CPU) --specs=nano.specs
CFLAGS = -Os -Wall -ffunction-sections -fdata-sections
OBJECTS = $(addprefix build/$(BOARD)/,startup.o main.o tasks.o switch.o console.o checksum.o)

build/$(BOARD)/firmware.elf: $(OBJECTS) $(BOARD).ld sections.ld
	$(CC) $(MACHINE) $(LDFLAGS) -nostartfiles -T $(BOARD).ld -Wl,--gc-sections $(OBJECTS) -o $@

build/$(BOARD)/%.o: %.c | build/$(BOARD)
	$(CC) $(MACHINE) $(CFLAGS) -MMD -c $< -o $@

build/$(BOARD)/%.o: %.S | build/$(BOARD)
	$(CC) $(MACHINE) -MMD -c $< -o $@

build/$(BOARD):
	mkdir -p $@

-include $(OBJECTS:.o=.d)
