//===- forward.c - What ordinary offloading costs -------------------------===//
//
// This is portable OpenMP, which both clang and GCC can build. Each result is
// right only if it was computed on the device.
//
//===----------------------------------------------------------------------===//

#include "device.h"

#include <stdlib.h>

//===--- Small regions ----------------------------------------------------===//

static void incrementScalar(void *State, long Count) {
  (void)State;
  long Value = 0;
  for (long I = 0; I < Count; ++I) {
#pragma omp target map(tofrom : Value)
    Value += !omp_is_initial_device();
  }
  require(Value == Count, "the scalar missed an increment on the device");
}

static double measureScalar(size_t Unused) {
  (void)Unused;
  return microsecondsPer(incrementScalar, NULL);
}

static void incrementFromThreads(void *State, long Count) {
  int NumThreads = *(int *)State;
#pragma omp parallel num_threads(NumThreads)
  {
    require(omp_get_num_threads() == NumThreads, "too few host threads");
    incrementScalar(NULL, Count);
  }
}

static double measureThreads(size_t Threads) {
  int NumThreads = (int)Threads;
  return microsecondsPer(incrementFromThreads, &NumThreads) / NumThreads;
}

/// The hash comes out right only if the regions run in order.
static void hashInChain(void *State, long Count) {
  (void)State;
  unsigned long Hash = 0, Expected = 0;
#pragma omp target data map(tofrom : Hash)
  {
    for (long I = 0; I < Count; ++I) {
#pragma omp target nowait depend(inout : Hash) map(alloc : Hash)
      Hash = Hash * 31 + I + !omp_is_initial_device();
      Expected = Expected * 31 + I + 1;
    }
#pragma omp taskwait
  }
  require(Hash == Expected, "the chain did not run in order on the device");
}

static double measureChain(size_t Unused) {
  (void)Unused;
  return microsecondsPer(hashInChain, NULL);
}

//===--- Arrays -----------------------------------------------------------===//

typedef struct {
  double *Data;
  size_t Length;
} ArrayTy;

static ArrayTy makeZeros(size_t Bytes) {
  return (ArrayTy){allocate(Bytes), Bytes / sizeof(double)};
}

/// 0, 1, 2 and so on.
static ArrayTy makeRamp(size_t Bytes) {
  ArrayTy Array = makeZeros(Bytes);
  for (size_t I = 0; I < Array.Length; ++I)
    Array.Data[I] = (double)I;
  return Array;
}

static bool isRamp(ArrayTy Array, double First, double Step) {
  for (size_t I = 0; I < Array.Length; ++I)
    if (Array.Data[I] != First + Step * (double)I)
      return false;
  return true;
}

/// Maps an array of zeros, and fills only its device copy with 0, 1, 2, ...
static ArrayTy mapDeviceRamp(size_t Bytes) {
  ArrayTy Array = makeZeros(Bytes);
  double *Data = Array.Data;
  size_t Length = Array.Length;
#pragma omp target enter data map(alloc : Data[0 : Length])
#pragma omp target teams distribute parallel for ALL_LANES
  for (size_t I = 0; I < Length; ++I)
    Data[I] = (double)I;
  require(isRamp(Array, 0, 0), "a region wrote to the host's memory");
  return Array;
}

static void unmapAndFree(ArrayTy Array) {
  double *Data = Array.Data;
#pragma omp target exit data map(release : Data[0 : Array.Length])
  free(Data);
}

typedef struct {
  ArrayTy A, B, C;
  /// This differs for each region, so that a stale result is detected.
  double Scale;
} TriadTy;

static void runTriad(void *State, long Count) {
  TriadTy *Triad = State;
  double *A = Triad->A.Data, *B = Triad->B.Data, *C = Triad->C.Data;
  size_t N = Triad->A.Length;
  for (long Repeat = 0; Repeat < Count; ++Repeat) {
    double Scale = ++Triad->Scale;
#pragma omp target teams distribute parallel for ALL_LANES map(                \
        from : A[0 : N]) map(to : B[0 : N], C[0 : N])
    for (size_t I = 0; I < N; ++I)
      A[I] = I == 0 && omp_is_initial_device() ? -1 : B[I] + Scale * C[I];
  }
}

static double measureTriad(size_t Bytes) {
  TriadTy Triad = {makeRamp(Bytes), makeRamp(Bytes), makeRamp(Bytes), 0};
  double Time = microsecondsPer(runTriad, &Triad);
  require(isRamp(Triad.A, 0, 1 + Triad.Scale), "the triad's result is wrong");
  free(Triad.A.Data);
  free(Triad.B.Data);
  free(Triad.C.Data);
  return Time;
}

enum { MappingThreads = 16 };

static void incrementArraysFromThreads(void *State, long Count) {
#pragma omp parallel num_threads(MappingThreads)
  {
    require(omp_get_num_threads() == MappingThreads, "too few host threads");
    ArrayTy Array = ((ArrayTy *)State)[omp_get_thread_num()];
    double *Data = Array.Data, Expected = Data[0] + (double)Count;
    size_t N = Array.Length;
    for (long Repeat = 0; Repeat < Count; ++Repeat) {
#pragma omp target teams distribute parallel for ALL_LANES map(                \
        tofrom : Data[0 : N])
      for (size_t I = 0; I < N; ++I)
        Data[I] += 1;
    }
    require(Data[0] == Expected, "an array missed an increment");
  }
}

static double measureMappingThreads(size_t Bytes) {
  ArrayTy Arrays[MappingThreads];
  for (int I = 0; I < MappingThreads; ++I)
    Arrays[I] = makeRamp(Bytes);
  double Time = microsecondsPer(incrementArraysFromThreads, Arrays);
  for (int I = 0; I < MappingThreads; ++I) {
    require(isRamp(Arrays[I], Arrays[I].Data[0], 1), "an array is damaged");
    free(Arrays[I].Data);
  }
  return Time / MappingThreads;
}

static void sumRamp(void *State, long Count) {
  double *Data = ((ArrayTy *)State)->Data;
  size_t Length = ((ArrayTy *)State)->Length;
  for (long Repeat = 0; Repeat < Count; ++Repeat) {
    double Sum = 0;
#pragma omp target teams distribute parallel for ALL_LANES reduction(+ : Sum)
    for (size_t I = 0; I < Length; ++I)
      Sum += Data[I];
    require(2 * Sum == (double)(Length * (Length - 1)), "the sum is wrong");
  }
}

static double measureReduction(size_t Length) {
  ArrayTy Array = mapDeviceRamp(Length * sizeof(double));
  double Time = microsecondsPer(sumRamp, &Array);
  unmapAndFree(Array);
  return Time;
}

static void updateDevice(void *State, long Count) {
  ArrayTy *Array = State;
  double *Data = Array->Data;
  for (long I = 0; I < Count; ++I) {
#pragma omp target update to(Data[0 : Array->Length])
  }
}

static void updateHost(void *State, long Count) {
  ArrayTy *Array = State;
  double *Data = Array->Data;
  for (long I = 0; I < Count; ++I) {
#pragma omp target update from(Data[0 : Array->Length])
  }
}

static double measureUpdateTo(size_t Bytes) {
  ArrayTy Array = makeRamp(Bytes);
  double *Data = Array.Data;
#pragma omp target enter data map(alloc : Data[0 : Array.Length])
  double Rate = gigabytesPerSecond(updateDevice, &Array, Bytes);
  Data[0] = -1;
  updateHost(&Array, 1);
  require(isRamp(Array, 0, 1), "the data did not reach the device");
  unmapAndFree(Array);
  return Rate;
}

static double measureUpdateFrom(size_t Bytes) {
  ArrayTy Array = mapDeviceRamp(Bytes);
  double Rate = gigabytesPerSecond(updateHost, &Array, Bytes);
  require(isRamp(Array, 0, 1), "the data did not reach the host");
  unmapAndFree(Array);
  return Rate;
}

//===--- Allocation and nested data ---------------------------------------===//

static void allocateAndFree(void *State, long Count) {
  for (long I = 0; I < Count; ++I)
    freeOnDevice(allocateOnDevice(*(size_t *)State));
}

static double measureAllocation(size_t Bytes) {
  double Time = microsecondsPer(allocateAndFree, &Bytes);
  char *Memory = allocateOnDevice(Bytes);
  char Last = 0;
#pragma omp target is_device_ptr(Memory)
  Memory[Bytes - 1] = (char)!omp_is_initial_device();
  omp_target_memcpy(&Last, Memory, 1, 0, Bytes - 1, omp_get_initial_device(),
                    omp_get_default_device());
  require(Last == 1, "the device cannot use the allocation");
  freeOnDevice(Memory);
  return Time;
}

enum { LeafBytes = 256, LeafLength = LeafBytes / sizeof(double) };

typedef struct {
  ArrayTy *Leaves;
  size_t NumLeaves;
  long Copies;
} TreeTy;

static void copyDeeply(TreeTy *Tree) {
  ArrayTy *Leaves = Tree->Leaves;
  size_t N = Tree->NumLeaves;
#pragma omp target enter data map(to : Leaves[0 : N])
  for (size_t I = 0; I < N; ++I) {
#pragma omp target enter data map(to : Leaves[I].Data[0 : LeafLength])
  }
#pragma omp target teams distribute parallel for
  for (size_t I = 0; I < N; ++I)
    for (size_t J = 0; J < Leaves[I].Length; ++J)
      Leaves[I].Data[J] += omp_is_initial_device() ? -1 : (double)I;
  for (size_t I = 0; I < N; ++I) {
#pragma omp target exit data map(from : Leaves[I].Data[0 : LeafLength])
  }
#pragma omp target exit data map(release : Leaves[0 : N])
  ++Tree->Copies;
}

static void repeatDeepCopy(void *State, long Count) {
  for (long I = 0; I < Count; ++I)
    copyDeeply(State);
}

static double measureDeepCopy(size_t NumLeaves) {
  TreeTy Tree = {allocate(NumLeaves * sizeof(ArrayTy)), NumLeaves, 0};
  for (size_t I = 0; I < NumLeaves; ++I)
    Tree.Leaves[I] = makeRamp(LeafBytes);
  double Time = microsecondsPer(repeatDeepCopy, &Tree);
  for (size_t I = 0; I < NumLeaves; ++I) {
    require(isRamp(Tree.Leaves[I], (double)I * (double)Tree.Copies, 1),
            "the deep copy's result is wrong");
    free(Tree.Leaves[I].Data);
  }
  free(Tree.Leaves);
  return Time;
}

// The workloads that start host threads come last: idle OpenMP threads spin for
// a while, which would disturb the others.
static const WorkloadTy Workloads[] = {
    {"empty", "Empty target region", "us", measureEmptyRegion, 0},
    {"scalar", "Region with one `tofrom` scalar", "us", measureScalar, 0},
    {"triad-4k", "Triad mapping 3 x 4 KiB", "us", measureTriad, 4 * KiB},
    {"triad-1m", "Triad mapping 3 x 1 MiB", "us", measureTriad, MiB},
    {"triad-256m", "Triad mapping 3 x 256 MiB", "us", measureTriad, 256 * MiB},
    {"reduction", "Sum of 65,536 resident doubles", "us", measureReduction,
     65536},
    {"alloc", "`omp_target_alloc` and free, 4 MiB", "us", measureAllocation,
     4 * MiB},
    {"deep-copy", "Deep copy in and out, 1,000 structs with 256 B each", "us",
     measureDeepCopy, 1000},
    {"update-to", "Update of 64 MiB to the device", "GB/s", measureUpdateTo,
     64 * MiB},
    {"update-from", "Update of 64 MiB from the device", "GB/s",
     measureUpdateFrom, 64 * MiB},
    {"threads", "8 threads of one-scalar regions, per region", "us",
     measureThreads, 8},
    {"chain", "Chain of dependent `nowait` regions, per region", "us",
     measureChain, 0},
    {"threads-1", "1 thread of one-scalar regions, per region", "us",
     measureThreads, 1},
    {"threads-2", "2 threads of one-scalar regions, per region", "us",
     measureThreads, 2},
    {"threads-16", "16 threads of one-scalar regions, per region", "us",
     measureThreads, 16},
    {"threads-16-4m", "16 threads each mapping 4 MiB, per region", "us",
     measureMappingThreads, 4 * MiB},
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
