# Finds the parts of LLVM 16 and 22 that optional interfaces and their tests
# need. Each variable is false where its part is missing.

set(BACKHAUL_UNPACKED ${PROJECT_BINARY_DIR}/unpacked CACHE PATH
  "Where Debian packages that cannot be installed beside libomp-19-dev are unpacked")

# backhaul_find_folder(VARIABLE VERSION FOLDER FILE)
function(backhaul_find_folder variable version folder file)
  set(prefix usr/lib/llvm-${version}/${folder})
  find_path(${variable} ${file} PATHS ${BACKHAUL_UNPACKED}/${prefix} /${prefix} NO_DEFAULT_PATH)
endfunction()

backhaul_find_folder(BACKHAUL_OFFLOAD_INCLUDE_DIR 22 include offload/OffloadAPI.h)
backhaul_find_folder(BACKHAUL_OMP22_INCLUDE_DIR 22 lib/clang/22/include omp.h)
backhaul_find_folder(BACKHAUL_OMP16_INCLUDE_DIR 16 lib/clang/16/include omp.h)
# Stock libraries, which tests and benchmarks run beside Backhaul's.
backhaul_find_folder(BACKHAUL_STOCK22_LIB_DIR 22 lib libomptarget.so.22.1)
backhaul_find_folder(BACKHAUL_STOCK16_LIB_DIR 16 lib libomptarget.so.16)

find_program(BACKHAUL_CLANG16 clang-16)
find_program(BACKHAUL_CLANG22 clang-22)
find_program(BACKHAUL_FLANG22 flang-22)
