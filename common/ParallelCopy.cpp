//===- ParallelCopy.cpp - memcpy on several cores -------------------------===//

#include "common/ParallelCopy.h"

#include "common/Backoff.h"
#include "common/Settings.h"
#include "common/Threads.h"

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>

namespace backhaul {
namespace {

constexpr size_t PieceSize = 32 * KiB;
constexpr size_t MinSharedSize = 4 * PieceSize;
/// Bridges the gap between the copies of one construct, or of a loop of them.
constexpr DurationTy HelperSpinTime = std::chrono::microseconds(200);

class CopyTeamTy {
public:
  CopyTeamTy() {
    unsigned Size = std::min(settings().CopyThreads, getNumProcessCPUs());
    // A helper that does not start costs speed and nothing else.
    for (unsigned I = 1; I < Size; ++I)
      llvm::consumeError(startThread("backhaul-copy", [this] { help(); }));
  }

  /// Returns false, having done nothing, if another thread has the team.
  bool tryCopy(void *To, const void *From, size_t Bytes) {
    if (Taken.exchange(true, std::memory_order_acquire))
      return false;
    Destination = To;
    Source = From;
    Size = Bytes;
    auto Pieces = static_cast<int64_t>(llvm::divideCeil(Bytes, PieceSize));
    Unfinished.store(Pieces, std::memory_order_relaxed);
    // Sequentially consistent with Sleepers: a helper that goes to sleep either
    // sees these pieces or is seen here.
    Unclaimed.store(Pieces);
    if (Sleepers.load() > 0)
      wakeOne();
    copyPieces();
    waitUntil([&] { return Unfinished.load(std::memory_order_acquire) == 0; });
    Taken.store(false, std::memory_order_release);
    return true;
  }

private:
  /// A claim keeps the job from ending, and so its description from changing.
  void copyPieces() {
    int64_t Copied = 0;
    for (int64_t Left = 0;
         (Left = Unclaimed.fetch_sub(1, std::memory_order_acquire)) > 0;
         ++Copied) {
      size_t Offset = (llvm::divideCeil(Size, PieceSize) - Left) * PieceSize;
      std::memcpy(advance(Destination, Offset), advance(Source, Offset),
                  std::min(PieceSize, Size - Offset));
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
  alignas(CacheLineSize) std::atomic<int64_t> Unclaimed = 0;
  alignas(CacheLineSize) std::atomic<int64_t> Unfinished = 0;
  alignas(CacheLineSize) std::atomic<unsigned> Sleepers = 0;
  std::mutex SleepLock;
  std::condition_variable WorkArrived;
};

} // namespace

void parallelCopy(void *Destination, const void *Source, size_t Size) {
  if (Size < MinSharedSize ||
      !immortal<CopyTeamTy>().tryCopy(Destination, Source, Size))
    std::memcpy(Destination, Source, Size);
}

} // namespace backhaul
