//===- single-slot.cu - The baseline for reverse offload ------------------===//
//
// One slot for the whole device, polled with usleep(1) by the launching thread.
// That is the scheme of GCC's nvptx plugin, less its copies and mapping work.
//
//===----------------------------------------------------------------------===//

#include "mailbox.cuh"

#include <iterator>
#include <unistd.h>

namespace {

void nap() { usleep(1); }

/// A ticket lock on the slot. Tickets double as the calls' numbers.
struct QueueTy {
  unsigned long long Tickets;
  volatile long Served;
};

__global__ void callInTurn(MailboxTy *Slot, QueueTy *Queue, long Count) {
  for (long I = 0; I < Count; ++I) {
    auto Ticket = static_cast<long>(atomicAdd(&Queue->Tickets, 1));
    awaitValue(Queue->Served, Ticket);
    callHost(Slot, Ticket + 1);
    Queue->Served = Ticket + 1;
  }
}

struct CrowdTy {
  int NumCallers;
  QueueTy *Queue;
};

void serveCrowd(void *State, long Count) {
  auto &Crowd = *static_cast<CrowdTy *>(State);
  check(cudaMemsetAsync(Crowd.Queue, 0, sizeof(QueueTy), Stream));
  serveKernel<nap>(Crowd.NumCallers * Count, [&] {
    callInTurn<<<Crowd.NumCallers, 1, 0, Stream>>>(Mailbox, Crowd.Queue, Count);
  });
}

double measureThroughput(size_t) {
  CrowdTy Crowd;
  check(cudaDeviceGetAttribute(&Crowd.NumCallers,
                               cudaDevAttrMultiProcessorCount, 0));
  check(cudaMalloc(&Crowd.Queue, sizeof(QueueTy)));
  double Rate = Crowd.NumCallers / microsecondsPer(serveCrowd, &Crowd);
  check(cudaFree(Crowd.Queue));
  return Rate;
}

const WorkloadTy Workloads[] = {
    {"call", "Round trip", "us", measureRoundTrip<nap>, 0},
    {"call-p99", "Round trip, p99", "us", measureTail<nap>, 0},
    {"crowd", "One caller on each SM", "million calls/s", measureThroughput, 0},
};

} // namespace

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, startCuda, Workloads, std::size(Workloads));
}
