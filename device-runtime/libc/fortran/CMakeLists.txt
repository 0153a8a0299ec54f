# The part of flang's runtime library that GPU code can use. It takes its
# mathematical functions from libdevice, whose choices are made here for sm_70.
set(BACKHAUL_CLANG_VERSIONS ${BACKHAUL_FLANG_RELEASE})
# Most loops here run over a rank or a size that is a constant where they are
# inlined, so unrolling them beforehand would only add code.
list(APPEND BACKHAUL_NVPTX_BITCODE_FLAGS
  -mllvm -nvvm-reflect-enable=true -mllvm -unroll-runtime=false)

backhaul_add_device_bitcode(device-fortran
  Allocation.cpp
  ArrayFunctions.cpp
  Assignment.cpp
  Constructors.cpp
  DefaultValues.cpp
  Numbers.cpp
  Statements.cpp
  Texts.cpp)
