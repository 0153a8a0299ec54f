// Lets one file of kernels serve nvcc, clang's NVPTX target and x86-64, where a
// kernel runs once and takes each 8 bytes of its arguments as one parameter.

#ifndef BACKHAUL_TEST_API_LIBOFFLOAD_KERNEL_H
#define BACKHAUL_TEST_API_LIBOFFLOAD_KERNEL_H

#if defined(__CUDACC__)
#define KERNEL(Name, ParameterSize) extern "C" __global__ void Name
#define GLOBAL __device__
#elif defined(__NVPTX__)
#define KERNEL(Name, ParameterSize) extern "C" [[clang::nvptx_kernel]] void Name
#define GLOBAL
#else
// The driver double cannot find the size out by itself.
#define KERNEL(Name, ParameterSize)                                            \
  extern "C" const unsigned long Name##_parameter_size = (ParameterSize);      \
  extern "C" void Name
#define GLOBAL
#endif

#endif // BACKHAUL_TEST_API_LIBOFFLOAD_KERNEL_H
