//===- ParallelCopy.cpp - memcpy on several cores -------------------------===//

#include "common/support/ParallelCopy.h"

#include "common/support/Backoff.h"
#include "common/support/Settings.h"
#include "common/support/Threads.h"

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <emmintrin.h>
#include <mutex>

namespace backhaul {
namespace {

constexpr size_t MinSharedSize = 128 * KiB;
/// Aim for enough pieces to balance the threads' load, while keeping each long
/// enough for prefetching.
constexpr size_t IdealNumPieces = 64;
constexpr size_t MinPieceSize = 16 * KiB;
constexpr size_t MaxPieceSize = 128 * KiB;
/// How long an idle helper spins before it sleeps. This covers the gap between
/// the copies of one construct, or of a loop of constructs.
constexpr DurationTy HelperSpinTime = std::chrono::microseconds(500);

void copyAlone(void *To, const void *From, size_t Size, StoresTy Stores) {
  size_t At = 0;
  if (Stores == StoresTy::Streaming) {
    At = std::min(Size, -toAddress(To) % CacheLineSize);
    std::memcpy(To, From, At);
    for (; At + CacheLineSize <= Size; At += CacheLineSize)
      for (size_t Part = 0; Part < CacheLineSize / sizeof(__m128i); ++Part)
        _mm_stream_si128(
            static_cast<__m128i *>(advance(To, At)) + Part,
            _mm_loadu_si128(static_cast<const __m128i *>(advance(From, At)) +
                            Part));
    // Release order does not cover streaming stores.
    _mm_sfence();
  }
  std::memcpy(advance(To, At), advance(From, At), Size - At);
}

/// The helper threads. They work on one copy at a time, claiming it piece by
/// piece.
class CopyTeamTy {
public:
  CopyTeamTy() {
    unsigned Size = std::min(settings().CopyThreads, getNumProcessCPUs());
    // If a helper fails to start, copies are only slower.
    for (unsigned I = 1; I < Size; ++I)
      llvm::consumeError(startThread("backhaul-copy", [this] { help(); }));
  }

  /// Returns false, having copied nothing, if another thread is using the team.
  bool tryCopy(void *To, const void *From, size_t Bytes, StoresTy Kind) {
    if (Taken.exchange(true, std::memory_order_acquire))
      return false;
    Destination = To;
    Source = From;
    Size = Bytes;
    Stores = Kind;
    PieceSize = std::clamp(llvm::alignTo(Bytes / IdealNumPieces, MinPieceSize),
                           MinPieceSize, MaxPieceSize);
    auto Pieces = static_cast<int64_t>(llvm::divideCeil(Bytes, PieceSize));
    Unfinished.store(Pieces, std::memory_order_relaxed);
    // Unclaimed and Sleepers are sequentially consistent here and in help(), so
    // a helper that is going to sleep either sees these pieces or is seen here.
    Unclaimed.store(Pieces);
    if (Sleepers.load() > 0)
      wakeOne();
    copyPieces();
    waitUntil([&] { return Unfinished.load(std::memory_order_acquire) == 0; });
    Taken.store(false, std::memory_order_release);
    return true;
  }

private:
  /// Claims and copies pieces until none is left. A claimed piece keeps
  /// tryCopy() from returning, so the fields that describe the copy are safe to
  /// read.
  void copyPieces() {
    int64_t Copied = 0;
    for (int64_t Left = 0;
         (Left = Unclaimed.fetch_sub(1, std::memory_order_acquire)) > 0;
         ++Copied) {
      size_t Offset = (llvm::divideCeil(Size, PieceSize) - Left) * PieceSize;
      copyAlone(advance(Destination, Offset), advance(Source, Offset),
                std::min(PieceSize, Size - Offset), Stores);
    }
    if (Copied)
      Unfinished.fetch_sub(Copied, std::memory_order_release);
  }

  void wakeOne() {
    std::lock_guard Guard(SleepLock);
    WorkArrived.notify_one();
  }

  [[noreturn]] void help() {
    auto HasWork = [this] { return Unclaimed.load() > 0; };
    for (;;) {
      if (!waitUntil(HasWork, HelperSpinTime)) {
        std::unique_lock Guard(SleepLock);
        ++Sleepers;
        if (!HasWork())
          WorkArrived.wait(Guard);
        --Sleepers;
      }
      // Helpers wake one another, which keeps that cost off the caller.
      if (HasWork() && Sleepers.load() > 0)
        wakeOne();
      copyPieces();
    }
  }

  std::atomic<bool> Taken = false;
  void *Destination = nullptr;
  const void *Source = nullptr;
  size_t Size = 0;
  size_t PieceSize = 0;
  StoresTy Stores = StoresTy::Cached;
  alignas(CacheLineSize) std::atomic<int64_t> Unclaimed = 0;
  alignas(CacheLineSize) std::atomic<int64_t> Unfinished = 0;
  alignas(CacheLineSize) std::atomic<unsigned> Sleepers = 0;
  std::mutex SleepLock;
  std::condition_variable WorkArrived;
};

} // namespace

void parallelCopy(void *Destination, const void *Source, size_t Size,
                  StoresTy Stores) {
  if (Size < MinSharedSize ||
      !immortal<CopyTeamTy>().tryCopy(Destination, Source, Size, Stores))
    copyAlone(Destination, Source, Size, Stores);
}

} // namespace backhaul
