//===- floors.cu - What the hardware allows, in bare CUDA -----------------===//
//
// Each workload gives a lower bound for the OpenMP workload of the same name.
//
//===----------------------------------------------------------------------===//

#include "mailbox.cuh"

#include <cstring>
#include <iterator>

namespace {

__global__ void doNothing() {}
__global__ void increment(long *Value) { ++*Value; }

/// Pinned host memory and as much device memory.
template <typename T> struct BuffersTy {
  explicit BuffersTy(size_t Bytes) : Bytes(Bytes) {
    check(cudaMallocHost(&Host, Bytes));
    check(cudaMalloc(&Device, Bytes));
  }
  BuffersTy(const BuffersTy &) = delete;
  ~BuffersTy() {
    check(cudaFreeHost(Host));
    check(cudaFree(Device));
  }

  void enqueueCopy(cudaMemcpyKind Kind) {
    bool ToDevice = Kind == cudaMemcpyHostToDevice;
    check(cudaMemcpyAsync(ToDevice ? Device : Host, ToDevice ? Host : Device,
                          Bytes, Kind, Stream));
  }

  size_t Bytes;
  T *Host;
  T *Device;
};

void launchAndWait(void *, long Count) {
  for (long I = 0; I < Count; ++I) {
    doNothing<<<1, 1, 0, Stream>>>();
    check(cudaStreamSynchronize(Stream));
  }
  check(cudaGetLastError());
}

double measureLaunch(size_t) { return microsecondsPer(launchAndWait, nullptr); }

/// Sends the scalar to the device, increments it \p Count times, and waits for
/// it to come back.
void incrementInQueue(void *State, long Count) {
  auto &Scalar = *static_cast<BuffersTy<long> *>(State);
  long Expected = *Scalar.Host + Count;
  Scalar.enqueueCopy(cudaMemcpyHostToDevice);
  for (long I = 0; I < Count; ++I)
    increment<<<1, 1, 0, Stream>>>(Scalar.Device);
  Scalar.enqueueCopy(cudaMemcpyDeviceToHost);
  check(cudaStreamSynchronize(Stream));
  require(*Scalar.Host == Expected, "the scalar missed an increment");
}

void incrementOneByOne(void *State, long Count) {
  for (long I = 0; I < Count; ++I)
    incrementInQueue(State, 1);
}

template <OperationTy Operation> double measureScalar(size_t) {
  BuffersTy<long> Scalar(sizeof(long));
  *Scalar.Host = 0;
  return microsecondsPer(Operation, &Scalar);
}

template <cudaMemcpyKind Kind> void copyAndWait(void *State, long Count) {
  for (long I = 0; I < Count; ++I) {
    static_cast<BuffersTy<char> *>(State)->enqueueCopy(Kind);
    check(cudaStreamSynchronize(Stream));
  }
}

template <cudaMemcpyKind Kind> double measureCopy(size_t Bytes) {
  BuffersTy<char> Buffers(Bytes);
  std::memset(Buffers.Host, 1, Bytes);
  copyAndWait<cudaMemcpyHostToDevice>(&Buffers, 1);
  double Rate = gigabytesPerSecond(copyAndWait<Kind>, &Buffers, Bytes);
  std::memset(Buffers.Host, 0, Bytes);
  copyAndWait<cudaMemcpyDeviceToHost>(&Buffers, 1);
  require(!std::memchr(Buffers.Host, 0, Bytes), "the copy lost data");
  return Rate;
}

void spin() {}

constexpr auto ToDevice = measureCopy<cudaMemcpyHostToDevice>;
constexpr auto ToHost = measureCopy<cudaMemcpyDeviceToHost>;

const WorkloadTy Workloads[] = {
    {"empty", "Launch and wait", "us", measureLaunch, 0},
    {"scalar", "Pinned copy, launch, pinned copy and wait", "us",
     measureScalar<incrementOneByOne>, 0},
    {"chain", "Queued launch", "us", measureScalar<incrementInQueue>, 0},
    {"update-to", "Pinned copy to the device", "GB/s", ToDevice, 64 * MiB},
    {"update-from", "Pinned copy to the host", "GB/s", ToHost, 64 * MiB},
    {"call", "Mailbox round trip", "us", measureRoundTrip<spin>, 0},
    {"call-p99", "Mailbox round trip, p99", "us", measureTail<spin>, 0},
    {"bulk-to-host", "Pinned copy to the host", "GB/s", ToHost, 64 * MiB},
    {"bulk-to-device", "Pinned copy to the device", "GB/s", ToDevice, 64 * MiB},
};

} // namespace

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, startCuda, Workloads, std::size(Workloads));
}
