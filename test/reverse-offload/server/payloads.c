// Payloads of any size and alignment arrive whole, in each direction, and the
// bytes around them stay as they were.
//
// RUN: %cc %s -o %t
// RUN: %t smallSizes
// RUN: %t roundSizes
// RUN: %t hugeSize
// RUN: %t manyCallers
//
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t smallSizes
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t roundSizes
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t manyCallers
//
// RUN: env BACKHAUL_REVERSE_BULK_HELPER=false %t roundSizes
// RUN: env BACKHAUL_REVERSE_BULK_HELPER=false %t manyCallers
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t manyCallers
//
// A payload may be larger than the pool.
// RUN: env BACKHAUL_REVERSE_POOL=1M %t manyCallers

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"
#include "Offload.h"

typedef unsigned char ByteTy;

enum DirectionTy { To = 1, From = 2, ToFrom = To | From };
enum { Guard = 32, ReplyMask = 0x5a };

/// One caller's payload, within a block that all callers share.
typedef struct {
  size_t Offset, Size;
  int Direction;
} SliceTy;

/// What the device's block holds at first, and so what the host must see.
static ByteTy *Request;
static size_t RequestSize;
static atomic_int Served;

static void growRequest(size_t Size) {
  if (Size <= RequestSize)
    return;
  free(Request);
  Request = malloc(Size);
  for (size_t I = 0; I < Size; ++I)
    Request[I] = (ByteTy)(I * 0x9e3779b97f4a7c15 >> 56);
  RequestSize = Size;
}

static void writeReply(ByteTy *restrict Payload, SliceTy Slice) {
  const ByteTy *restrict Original = Request + Slice.Offset;
  for (size_t I = 0; I < Slice.Size; ++I)
    Payload[I] = Original[I] ^ ReplyMask;
}

/// Writes a reply even for To, where it must not reach the device.
static void serve(ByteTy *Payload, SliceTy Slice) {
  if ((Slice.Direction & To) && Slice.Size)
    EXPECT_EQ(memcmp(Payload, Request + Slice.Offset, Slice.Size), 0);
  writeReply(Payload, Slice);
  ++Served;
}

static void call(ByteTy *Block, SliceTy Slice) {
  ByteTy *Payload = Block + Slice.Offset;
  size_t Size = Slice.Size;
  if (Slice.Direction == To) {
#pragma omp target device(ancestor : 1) map(always, to : Payload[0 : Size])
    serve(Payload, Slice);
  } else if (Slice.Direction == From) {
#pragma omp target device(ancestor : 1) map(always, from : Payload[0 : Size])
    serve(Payload, Slice);
  } else {
#pragma omp target device(ancestor : 1) map(always, tofrom : Payload[0 : Size])
    serve(Payload, Slice);
  }
}

static void runOnBlock(ByteTy *Block, size_t Size, const SliceTy *Slices,
                       int Count) {
  copyToDevice(Block, Request, Size);
  Served = 0;
#pragma omp target parallel for num_threads(Count) is_device_ptr(Block)        \
    map(to : Slices[0 : Count])
  for (int I = 0; I < Count; ++I)
    call(Block, Slices[I]);
  EXPECT_EQ(Served, Count);

  ByteTy *Actual = malloc(Size), *Expected = malloc(Size);
  copyFromDevice(Actual, Block, Size);
  memcpy(Expected, Request, Size);
  for (int I = 0; I < Count; ++I)
    if (Slices[I].Direction & From)
      writeReply(Expected + Slices[I].Offset, Slices[I]);
  EXPECT_EQ(memcmp(Actual, Expected, Size), 0);
  free(Actual);
  free(Expected);
}

/// Sends the slices from memory that has a host original, and from memory that
/// has none. They must be in ascending order.
static void run(const SliceTy *Slices, int Count) {
  size_t Size = Slices[Count - 1].Offset + Slices[Count - 1].Size + Guard;
  growRequest(Size);

  ByteTy *Block = calloc(Size, 1);
#pragma omp target data map(alloc : Block[0 : Size]) use_device_ptr(Block)
  runOnBlock(Block, Size, Slices, Count);
  free(Block);

  Block = omp_target_alloc(Size, omp_get_default_device());
  EXPECT(Block);
  runOnBlock(Block, Size, Slices, Count);
  omp_target_free(Block, omp_get_default_device());
}

static void runOne(size_t Skew, size_t Size, int Direction) {
  SliceTy Slice = {Guard + Skew, Size, Direction};
  run(&Slice, 1);
}

static void smallSizes(void) {
  static const size_t Skews[] = {0, 1, 4, 8, 15};
  for (size_t Size = 0; Size <= 130; ++Size)
    for (int I = 0; I < COUNT_OF(Skews); ++I)
      runOne(Skews[I], Size, (int)(To + (Size + I) % 3));
}

/// Buffers and chunks have round sizes, so mistakes show just beside those.
static void roundSizes(void) {
  for (size_t Bits = 8; Bits <= 21; ++Bits)
    for (size_t Step = 0; Step < 3; ++Step)
      runOne(Bits * Step % 16, (1UL << Bits) + Step - 1,
             (int)(To + (Bits + Step) % 3));
}

static void hugeSize(void) { runOne(3, (24 << 20) + 5, ToFrom); }

static void manyCallers(void) {
  static const size_t Sizes[] = {0, 1, 70, 1001, 9, 20011, 130003};
  SliceTy Slices[128];
  int Count = isGpu() ? COUNT_OF(Slices) : 12;
  size_t Offset = Guard;
  for (int I = 0; I < Count; ++I) {
    // The slices touch, so a copy that rounds its bounds harms a neighbour.
    size_t Size = I == 4 || I == 8 ? 1500007 : Sizes[I % COUNT_OF(Sizes)];
    Slices[I] = (SliceTy){Offset, Size, To + I % 3};
    Offset += Size;
  }
  run(Slices, Count);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(smallSizes), SCENARIO(roundSizes),
               SCENARIO(hugeSize), SCENARIO(manyCallers));
  free(Request);
  return 0;
}
