// A libcuda.so.1 from before CUDA 12, reduced to one function.

int cuInit(unsigned Flags) { return Flags != 0; }
