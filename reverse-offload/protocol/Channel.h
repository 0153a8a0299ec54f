//===- Channel.h - How a device calls the host ------------------*- C++ -*-===//
//
// The lanes of a warp that call together share one slot and one round trip.
//
//  1. Their leader locks a slot in ControlTy, which is in device memory.
//  2. Each lane writes its call into its column of the slot's cells.
//  3. The leader rings the slot's doorbell with the next sequence number.
//  4. For data that is not in the cells, the server announces steps: copies
//     that one lane makes between its memory and the window. So the host needs
//     no driver call, and reaches the lane's stack and shared memory too.
//  5. The server writes each lane's results over its column, and answers.
//
// The bus has no atomics, so each word that one side polls is written by the
// other side alone: with release order, and read with acquire order, both at
// system scope. Those words hand the rest of the slot back and forth.
//
// Several groups of one warp may be in calls at once, each with a slot of its
// own. The GPU may merge two of them when they reach the same instruction, as
// they do when both wait for an answer. From then on, lanes that run together
// belong to different requests. So a client must take its group's mask once,
// in step 1, and must not let the assembler know where the mask came from:
// ptxas assumes that the result of `activemask` is the same in all lanes that
// run together, and keeps one copy of it for the warp. After a merge, one group
// then synchronises and shuffles with the other's mask, so that it hangs, or
// takes the other's slot or step for its own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_PROTOCOL_CHANNEL_H
#define BACKHAUL_REVERSE_OFFLOAD_PROTOCOL_CHANNEL_H

#include "Region.h"

#ifdef __CUDACC__
#define BACKHAUL_ANYWHERE __host__ __device__ inline
#else
#define BACKHAUL_ANYWHERE inline
#endif

namespace backhaul::reverse {

constexpr uint32_t NumSlots = 256;
constexpr uint32_t MaxLanes = 32;
constexpr uint32_t CellsPerSlot = 2048;
constexpr uint32_t MaxCopiesPerStep = 64;
constexpr uint32_t ExchangeSize = 8192;

/// The unit of every transfer. Data keeps its address modulo this size.
struct alignas(16) CellTy {
  uint64_t Low;
  uint64_t High;
};
constexpr uint32_t CellSize = sizeof(CellTy);

BACKHAUL_ANYWHERE uint32_t countCells(uint64_t Begin, uint64_t Size) {
  return (Begin % CellSize + Size + CellSize - 1) / CellSize;
}

/// Bits that the client adds to ItemTy::Type.
enum ClientItemFlags : uint64_t {
  /// The item's data is carried in the cells.
  ItemInline = 1ULL << 32,
  /// The item is in local or shared memory, and so cannot be in a host mapping.
  ItemOnChip = 1ULL << 33,
};
constexpr uint32_t MaxInlineSize = 512;
/// Limited by the 64-bit mask in row 0 of a reply.
constexpr uint32_t MaxInlineItems = 64;

/// Row 0 of a lane's request. Each item follows in two rows, and then its data,
/// if it is ItemInline and ItemTo. If the items do not fit, NumItems is
/// ItemsElsewhere and row 1 holds their address and number.
///
/// In the reply, row 0 is a mask of the items whose data the lane is to store.
/// Each ItemInline and ItemFrom item then has rows for its data, stored or not.
///
/// For example, with one `tofrom` int at address 0x1004:
///
///   Row  Request                   Reply
///   0    this header, NumRows = 4  the mask 0b1
///   1    Base, Begin               the int, in bytes 4 to 7
///   2    Size, Type
///   3    the int, in bytes 4 to 7
struct alignas(16) CallHeaderTy {
  /// A region's id, or for image 0, a registered function's.
  uint64_t Id;
  uint32_t Image;
  uint16_t NumItems;
  uint16_t NumRows;
};
constexpr uint16_t ItemsElsewhere = 0xffff;

struct alignas(16) RequestHeaderTy {
  uint32_t NumLanes;
  /// Nonzero if the server is to answer before it runs the functions.
  uint32_t IsPost;
};

/// Destination and Source are equal modulo CellSize.
struct alignas(16) CopyTy {
  uint64_t Destination;
  uint64_t Source;
  uint64_t Size;
  /// Zero, or one more than an index into ControlTy::BulkJobs.
  uint64_t BulkJob;
};

/// The server's latest message for a slot: a step, or the final answer.
struct alignas(8) AnswerTy {
  uint32_t Sequence;
  /// Zero when the request is done. Otherwise it differs from the previous
  /// step's number, and asks Lane to make the slot's first NumCopies copies.
  uint16_t Step;
  uint8_t Lane;
  uint8_t NumCopies;
};

struct SlotTy {
  alignas(128) AnswerTy Answer;
  /// The client echoes a step's Answer here when it has made the copies.
  alignas(128) AnswerTy StepDone;
  alignas(128) RequestHeaderTy Header;
  /// Row R of the lane with rank L is at R * NumLanes + L, so that a warp's
  /// stores cross the bus together.
  alignas(128) CellTy Cells[CellsPerSlot];
  CopyTy Copies[MaxCopiesPerStep];
  char Exchange[ExchangeSize];
};

/// The memory that both sides see. It starts as zeros.
struct WindowTy {
  /// Each slot's latest sequence number. They count up by one, and wrap.
  uint32_t Doorbells[NumSlots];
  SlotTy Slots[NumSlots];
};

/// A slot's lock word: its latest sequence number, above these two bits.
enum SlotLockBits : uint32_t {
  SlotLocked = 1,
  /// The last request was posted, and the server may still be reading it.
  SlotPosted = 2,
};
constexpr uint32_t SequenceShift = 2;
constexpr uint32_t SequenceMask = UINT32_MAX >> SequenceShift;

/// A large copy, which the calling lane shares with any helper kernel that
/// happens to run. Both claim chunks by counting Unclaimed down. The job cannot
/// end while a claimed chunk is unfinished, so a late helper finds either the
/// current job or none.
struct alignas(128) BulkJobTy {
  CopyTy Copy;
  int32_t Unclaimed;
  int32_t Unfinished;
};
constexpr uint32_t NumBulkJobs = 2;
constexpr uint32_t BulkChunkSize = 4096;

/// Whether a kernel's dynamic shared memory is scratch memory. Hopper can copy
/// kilobytes with one instruction, but only through shared memory. So the
/// runtime may launch an OpenMP kernel with dynamic shared memory that the
/// program has not asked for. The size of such scratch memory is odd, and in an
/// image that has the client, the runtime makes every other size even.
BACKHAUL_ANYWHERE bool isLoan(uint32_t DynamicSharedSize) {
  return DynamicSharedSize % 2;
}
/// A kernel asks for scratch memory through a global that has the kernel's name
/// and this suffix.
constexpr char BorrowerSuffix[] = "_backhaul_borrows";
/// The part of the scratch memory that holds a barrier instead of data.
constexpr uint32_t ScratchOverhead = CellSize;
/// The client leaves this much at the end unused. It knows the end only rounded
/// up to such a multiple, and compute-sanitizer faults on a write past the true
/// end.
constexpr uint32_t SharedMemoryUnit = 128;

enum LoanLockBits : uint32_t {
  LoanLocked = 1,
  /// Set from the start by a runtime that provides scratch memory. Under any
  /// other runtime, an odd size means nothing.
  LoansAreMade = 2,
};

/// A shorter copy is not worth a BulkJobTy, or scratch memory.
constexpr uint32_t MinBulkSize = 2 * ExchangeSize;

/// The part of the channel that is in device memory. It starts as zeros, except
/// for LoansAreMade.
struct ControlTy {
  struct alignas(32) LockTy {
    uint32_t Word;
    /// A hint: how many cycles to let pass before the first poll.
    uint32_t AnswerTime;
    /// Unrelated to the slot: guards the scratch memory of the blocks whose
    /// number, modulo NumSlots, is this lock's index.
    uint32_t Loan;
  } Locks[NumSlots];
  BulkJobTy BulkJobs[NumBulkJobs];
};

/// The device global of an image that has the client. The image holds Version,
/// and the loader fills in the rest.
struct ChannelTy {
  uint32_t Version;
  uint32_t Image;
  WindowTy *Window;
  ControlTy *Control;
};
constexpr char ChannelSymbol[] = "__backhaul_channel";

static_assert(sizeof(CallHeaderTy) == CellSize && sizeof(AnswerTy) == 8);
static_assert(sizeof(SlotTy) == 43392 && sizeof(WindowTy) == 11109376);
static_assert(sizeof(ControlTy) == 8448 && sizeof(ChannelTy) == 24);

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_PROTOCOL_CHANNEL_H
