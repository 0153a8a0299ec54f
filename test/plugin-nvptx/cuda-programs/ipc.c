// Another process can open mapped and omp_target_alloc memory in the way that
// GPU-aware MPI does: by a handle for the allocation, and an offset into it.
//
// REQUIRES: gpu
// RUN: %cc %s -o %t
// RUN: %t

#include "Driver.h"
#include "Inputs/Pattern.h"
#include "Offload.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/// CUipcMemHandle.
struct Handle {
  char Bytes[64];
};

/// Asks the peer to check the numbers in some memory, and to add one to each.
struct Request {
  struct Handle Handle;
  size_t Offset;
  int Length, First;
};

/// Either process sees it close if the other one dies.
static int Socket;

static void serve(struct Request Request) {
  enum { LazyPeerAccess = 1 };
  char *Base = NULL;
  CALL_DRIVER("cuIpcOpenMemHandle_v2", (char **, struct Handle, unsigned),
              &Base, Request.Handle, LazyPeerAccess);
  int *Data = allocateInts(Request.Length);
  size_t Size = Request.Length * sizeof *Data;
  CALL_DRIVER("cuMemcpyDtoH_v2", (void *, void *, size_t), Data,
              Base + Request.Offset, Size);
  expectCountsUp(Data, Request.Length, Request.First);
  for (int I = 0; I < Request.Length; ++I)
    ++Data[I];
  CALL_DRIVER("cuMemcpyHtoD_v2", (void *, void *, size_t),
              Base + Request.Offset, Data, Size);
  CALL_DRIVER("cuStreamSynchronize", (void *), NULL);
  CALL_DRIVER("cuIpcCloseMemHandle", (void *), Base);
  free(Data);
}

static void runPeer(void) {
  startDriver();
  struct Request Request;
  while (recv(Socket, &Request, sizeof Request, MSG_WAITALL) ==
         sizeof Request) {
    serve(Request);
    EXPECT_EQ(write(Socket, "", 1), 1);
  }
}

static void incrementInPeer(void *Device, int Length, int First) {
  struct Request Request = {.Length = Length, .First = First};
  char *Base = NULL;
  size_t Size = 0;
  CALL_DRIVER("cuMemGetAddressRange_v2", (char **, size_t *, void *), &Base,
              &Size, Device);
  Request.Offset = (char *)Device - Base;
  EXPECT(Request.Offset + Length * sizeof(int) <= Size);
  CALL_DRIVER("cuIpcGetMemHandle", (struct Handle *, void *), &Request.Handle,
              Base);
  EXPECT_EQ(write(Socket, &Request, sizeof Request), sizeof Request);
  char Done;
  EXPECT_EQ(read(Socket, &Done, 1), 1);
}

static void shareMapped(int *Data, int Length) {
  int First = fillAfresh(Data, Length);
#pragma omp target data map(tofrom : Data[0 : Length])
  {
    incrementInPeer(deviceAddressOf(Data), Length, First);
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Length; ++I)
      ++Data[I];
    incrementInPeer(deviceAddressOf(Data), Length, First + 2);
  }
  expectCountsUp(Data, Length, First + 3);
}

static void shareBlock(void *Device, int *Data, int Length) {
  int First = fillAfresh(Data, Length);
  copyToDevice(Device, Data, Length * sizeof *Data);
  incrementInPeer(Device, Length, First);
  copyFromDevice(Data, Device, Length * sizeof *Data);
  expectCountsUp(Data, Length, First + 1);
}

/// If this fails, the machine has no CUDA IPC, and the runtime is not to blame.
static void shareDriversOwn(void) {
  enum { Length = 1 << 20 };
  static int Data[Length];
  void *Device = NULL;
  CALL_DRIVER("cuMemAlloc_v2", (void **, size_t), &Device, sizeof Data);
  shareBlock(Device, Data, Length);
  fputs("the driver's own memory can be shared\n", stderr);
}

static void runOwner(void) {
  startDriver();
  shareDriversOwn();
  const int Lengths[] = {1, 1000, 300000, 10000000};
  for (int I = 0; I < COUNT_OF(Lengths); ++I) {
    int Length = Lengths[I], *Data = allocateInts(Length);
    void *Block =
        omp_target_alloc(Length * sizeof *Data, omp_get_default_device());
    EXPECT(Block);
    shareBlock(Block, Data, Length);
    shareMapped(Data, Length);
    omp_target_free(Block, omp_get_default_device());
    free(Data);
  }
}

int main(void) {
  int Ends[2];
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, Ends), 0);
  // CUDA works in a child only if the parent had not started it.
  EXPECT(!isDriverStarted());
  pid_t Peer = fork();
  EXPECT(Peer >= 0);
  Socket = Ends[Peer == 0];
  close(Ends[Peer != 0]);
  if (Peer == 0) {
    runPeer();
    _Exit(0);
  }
  runOwner();
  close(Socket);
  int Status = -1;
  EXPECT_EQ(waitpid(Peer, &Status, 0), Peer);
  EXPECT_EQ(Status, 0);
}
