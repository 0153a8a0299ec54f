//===- kernels.c - Kernel time on resident data ---------------------------===//
//
// The device code is the same under every runtime for clang, so at the larger
// sizes these compare the grids that the runtimes choose.
//
//===----------------------------------------------------------------------===//

#include "../device.h"

typedef struct {
  double *In, *Out;
  size_t Length;
  /// The stencil's grid is the largest square that fits.
  size_t Side;
  /// This differs for each region, so that a stale result is detected.
  double Shift;
} FieldsTy;

/// Small whole numbers, whose sums are exact in any order.
enum { Period = 1000 };
static double inputAt(size_t Index) { return (double)(Index % Period); }

static FieldsTy makeFields(size_t Length) {
  double *In = allocateOnDevice(Length * sizeof *In);
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(In)
  for (size_t I = 0; I < Length; ++I)
    In[I] = inputAt(I);
  size_t Side = 1;
  while ((Side + 1) * (Side + 1) <= Length)
    ++Side;
  return (FieldsTy){In, allocateOnDevice(Length * sizeof *In), Length, Side, 0};
}

static void freeFields(FieldsTy Fields) {
  freeOnDevice(Fields.In);
  freeOnDevice(Fields.Out);
}

static void stream(void *State, long Count) {
  FieldsTy *Fields = State;
  double *In = Fields->In, *Out = Fields->Out;
  size_t Length = Fields->Length;
  for (long Repeat = 0; Repeat < Count; ++Repeat) {
    double Shift = ++Fields->Shift;
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(      \
        In, Out)
    for (size_t I = 0; I < Length; ++I)
      Out[I] = 2 * In[I] + Shift;
  }
}

static double measureStream(size_t Length) {
  FieldsTy Fields = makeFields(Length);
  double Time = microsecondsPer(stream, &Fields);
  double *Out = Fields.Out, Shift = Fields.Shift;
  long Wrong = 0;
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(Out)  \
    reduction(+ : Wrong)
  for (size_t I = 0; I < Length; ++I)
    Wrong += Out[I] != 2 * inputAt(I) + Shift;
  require(!Wrong, "the streaming loop's result is wrong");
  freeFields(Fields);
  return Time;
}

static void addNeighbours(void *State, long Count) {
  FieldsTy *Fields = State;
  double *In = Fields->In, *Out = Fields->Out;
  size_t Side = Fields->Side;
  for (long Repeat = 0; Repeat < Count; ++Repeat) {
    double Shift = ++Fields->Shift;
#pragma omp target teams distribute parallel for ALL_LANES collapse(2)         \
    is_device_ptr(In, Out)
    for (size_t Y = 1; Y < Side - 1; ++Y)
      for (size_t X = 1; X < Side - 1; ++X) {
        size_t I = Y * Side + X;
        Out[I] = In[I - Side] + In[I - 1] + In[I + 1] + In[I + Side] + Shift;
      }
  }
}

static double measureStencil(size_t Length) {
  FieldsTy Fields = makeFields(Length);
  double Time = microsecondsPer(addNeighbours, &Fields);
  double *Out = Fields.Out, Shift = Fields.Shift;
  size_t Side = Fields.Side;
  long Wrong = 0;
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(Out)  \
    reduction(+ : Wrong)
  for (size_t I = Side; I < Side * (Side - 1); ++I)
    if (I % Side != 0 && I % Side != Side - 1)
      Wrong += Out[I] != inputAt(I - Side) + inputAt(I - 1) + inputAt(I + 1) +
                             inputAt(I + Side) + Shift;
  require(!Wrong, "the stencil's result is wrong");
  freeFields(Fields);
  return Time;
}

static void sum(void *State, long Count) {
  double *In = ((FieldsTy *)State)->In;
  size_t Length = ((FieldsTy *)State)->Length;
  for (long Repeat = 0; Repeat < Count; ++Repeat) {
    double Sum = 0;
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(In)   \
    reduction(+ : Sum)
    for (size_t I = 0; I < Length; ++I)
      Sum += In[I];
    require(2 * Sum == (double)Length * (Period - 1), "the sum is wrong");
  }
}

static double measureSum(size_t Length) {
  FieldsTy Fields = makeFields(Length);
  double Time = microsecondsPer(sum, &Fields);
  freeFields(Fields);
  return Time;
}

#define AT_EACH_SIZE(Name, Title, Measure)                                     \
  {Name "-1e3", Title ", 1,000 doubles", "us", Measure, 1000},                 \
      {Name "-1e5", Title ", 100,000 doubles", "us", Measure, 100000},         \
      {Name "-1e7", Title ", 10 million doubles", "us", Measure, 10000000},    \
      {Name "-1e9", Title ", 1 billion doubles", "us", Measure, 1000000000}

static const WorkloadTy Workloads[] = {
    AT_EACH_SIZE("stream", "Streaming loop", measureStream),
    AT_EACH_SIZE("stencil", "2-D stencil", measureStencil),
    AT_EACH_SIZE("sum", "Sum reduction", measureSum),
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
