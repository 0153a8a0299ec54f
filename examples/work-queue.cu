//===- work-queue.cu - Calling the host from a CUDA kernel ----------------===//
//
// A search for perfect numbers. Each block calls the host for its next batch of
// candidates, and posts what it finds without waiting for an answer.
//
//===----------------------------------------------------------------------===//

#include <backhaul.h>

#include <atomic>
#include <cstdio>
#include <err.h>

constexpr int Limit = 10000, BatchSize = 128, NumBlocks = 8;

// Host functions may run on several threads at once.
static void takeBatch(void *Payload, size_t, void *Context) {
  auto &Next = *static_cast<std::atomic<int> *>(Context);
  *static_cast<int *>(Payload) = Next.fetch_add(BatchSize);
}

static void announce(void *Payload, size_t, void *) {
  std::printf("%d is perfect\n", *static_cast<int *>(Payload));
}

static __device__ bool isPerfect(int Number) {
  int Sum = 0;
  for (int Divisor = 1; Divisor <= Number / 2; ++Divisor)
    Sum += Number % Divisor == 0 ? Divisor : 0;
  return Sum == Number;
}

static __global__ void search(backhaul_function_t TakeBatch,
                              backhaul_function_t Announce) {
  __shared__ int First;
  for (;;) {
    if (threadIdx.x == 0)
      backhaul_call(TakeBatch, &First, sizeof First);
    __syncthreads();
    if (First >= Limit)
      return;
    int Number = First + threadIdx.x;
    if (Number < Limit && isPerfect(Number))
      backhaul_post(Announce, &Number, sizeof Number);
    __syncthreads();
  }
}

int main() {
  constexpr int Device = 0;
  std::atomic<int> Next = 1;
  backhaul_function_t TakeBatch, Announce;
  if (backhaul_register(Device, takeBatch, &Next, &TakeBatch) ||
      backhaul_register(Device, announce, nullptr, &Announce))
    errx(1, "cannot register the host functions");

  search<<<NumBlocks, BatchSize>>>(TakeBatch, Announce);
  if (cudaError_t Status = cudaGetLastError())
    errx(1, "cannot launch the search: %s", cudaGetErrorString(Status));
  // Waits for the default stream, and then for the posts.
  if (backhaul_synchronize(Announce, nullptr))
    errx(1, "the search failed");

  std::printf("There are no others below %d.\n", Limit);
  return backhaul_unregister(TakeBatch) || backhaul_unregister(Announce);
}
