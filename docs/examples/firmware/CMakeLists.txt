# cmake -B build --toolchain PATH_TO_THIMBLE/targets/thimble.cmake -DBOARD=microbit && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(firmware C ASM)

set(BOARD microbit CACHE STRING "microbit, mps2-an386 or mps2-an505")
set(microbit_CPU -mcpu=cortex-m0)
set(mps2-an386_CPU -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16)
set(mps2-an505_CPU -mcpu=cortex-m33 -mfloat-abi=hard -mfpu=fpv5-sp-d16)
set(MACHINE -mthumb ${${BOARD}_CPU} --specs=nano.specs)
add_compile_options(${MACHINE} -Os -Wall -ffunction-sections -fdata-sections)

add_library(support STATIC console.c checksum.c)
add_executable(firmware.elf startup.c main.c tasks.c switch.S)
target_link_libraries(firmware.elf support)
target_link_directories(firmware.elf PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_options(firmware.elf PRIVATE ${MACHINE} -nostartfiles -T${BOARD}.ld -Wl,--gc-sections)
