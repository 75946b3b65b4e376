# A CMake toolchain file: cmake --toolchain PATH_TO_THIMBLE/targets/thimble.cmake
# The project gives -mcpu and the like, as it would to arm-none-eabi-gcc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)

find_program(THIMBLE_CC NAMES thimble-cc thimble-cc.cjs HINTS "${CMAKE_CURRENT_LIST_DIR}/../dist/src/cli" REQUIRED)
find_program(THIMBLE_CXX NAMES thimble-c++ thimble-c++.cjs HINTS "${CMAKE_CURRENT_LIST_DIR}/../dist/src/cli" REQUIRED)
set(CMAKE_C_COMPILER "${THIMBLE_CC}")
set(CMAKE_ASM_COMPILER "${THIMBLE_CC}")
set(CMAKE_CXX_COMPILER "${THIMBLE_CXX}")

foreach(tool ar ranlib nm objcopy objdump size strip)
  string(TOUPPER ${tool} name)
  find_program(CMAKE_${name} NAMES arm-none-eabi-${tool} llvm-${tool})
endforeach()

# Without the project's linker script, a probe cannot be linked.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
