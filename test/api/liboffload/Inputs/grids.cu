// What only a GPU can run.

#include <cooperative_groups.h>
#include <cstdio>

/// Each thread passes its number through shared memory into its own element.
extern "C" __global__ void number(unsigned *Numbers, unsigned SharedOffset) {
  extern __shared__ unsigned Shared[];
  unsigned Rank = cooperative_groups::this_thread_block().thread_rank();
  unsigned Block =
      (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned Number = Block * blockDim.x * blockDim.y * blockDim.z + Rank;
  Shared[SharedOffset + Rank] = Number;
  __syncthreads();
  Numbers[Number] = Shared[SharedOffset + Rank];
}

extern "C" __global__ void greet(long Number) {
  printf("kernel %ld\n", Number);
}

extern "C" __global__ void countBlocks(long *Count) {
  atomicAdd(reinterpret_cast<unsigned long long *>(Count), 1);
}

#if __CUDA_ARCH__ >= 900
extern "C" __global__ void __cluster_dims__(2) measureCluster(long *Size) {
  *Size = cooperative_groups::this_cluster().num_blocks();
}
#endif
