//===- Simulator.cpp - A GPU made of fibers -------------------------------===//

#include "test/unit/device-runtime/Simulator.h"

#include "test/unit/device-runtime/Fiber.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace backhaul::simulator {
namespace {

using device::hardware::WarpSize;

/// A kernel that takes more steps than this is taken to be in an endless loop.
constexpr uint64_t MaxSteps = 100'000'000;
/// It is a deadlock if all threads poll this often, and none changes anything.
constexpr unsigned MaxIdleRounds = 100;
constexpr size_t DynamicSharedSize = 1024;

/// Threads meet only if they have reached the same kind of instruction.
enum class MeetingTy : uint8_t { None, Barrier, Sync, Ballot, Shuffle };
constexpr const char *MeetingNames[] = {"sleep", "barrier", "syncLanes",
                                        "ballot", "shuffle"};

struct GPUBlockTy;
void runThread();

struct GPUThreadTy {
  GPUThreadTy(GPUBlockTy &Block, uint32_t Id, uint32_t Speed)
      : Block(Block), Id(Id), Speed(Speed) {}

  GPUBlockTy &Block;
  const uint32_t Id;
  /// The most steps that the thread takes in a row.
  const uint32_t Speed;
  FiberTy Fiber{runThread};
  void *State = nullptr;
  bool HasEnded = false;

  /// Where the thread waits, what it has brought, and what it takes away.
  MeetingTy Meeting = MeetingTy::None;
  uint32_t Mask = 0, Value = 0, Source = 0, Result = 0;

  /// The word that the thread has loaded last, and at which step. A change of
  /// that word wakes the thread from sleep.
  const void *Watched = nullptr;
  uint64_t WatchedSince = 0;
};

struct GPUBlockTy {
  uint32_t Id = 0;
  uint32_t NumLive = 0;
  uint32_t NumAtBarrier = 0;
  std::deque<GPUThreadTy> Threads;
  std::map<std::string_view, std::vector<uint64_t>> Variables;
};

class GPUTy {
public:
  GPUTy(const GridTy &Grid, const std::function<void()> &Kernel)
      : Grid(Grid), Kernel(Kernel), Random(Grid.Seed) {}

  std::string run() {
    std::vector<uint32_t> Waiting(Grid.NumBlocks);
    std::iota(Waiting.begin(), Waiting.end(), 0);
    while (Failure.empty()) {
      while (!Waiting.empty() && Blocks.size() < Grid.MaxResidentBlocks)
        startBlock(takeAny(Waiting));
      if (Blocks.empty())
        break;
      if (Ready.empty() && (Sleeping.empty() || ++IdleRounds > MaxIdleRounds))
        return describeDeadlock();
      if (Ready.empty())
        std::swap(Ready, Sleeping);
      else if (!Sleeping.empty() && !below(256))
        Ready.push_back(takeAny(Sleeping));

      Current = takeAny(Ready);
      StepsLeft = below(Current->Speed);
      Current->Fiber.resume();
      if (!Current->Block.NumLive)
        Blocks.remove_if([](GPUBlockTy &Block) { return !Block.NumLive; });
    }
    return Failure;
  }

  [[noreturn]] void runCurrent() {
    Kernel();
    Current->HasEnded = true;
    --Current->Block.NumLive;
    IdleRounds = 0;
    // Those who wait no longer wait for this thread.
    openBarrier();
    for (uint32_t Lane = 0; Lane < WarpSize; ++Lane)
      if (GPUThreadTy *Other = findLane(Lane);
          Other && Other->Meeting >= MeetingTy::Sync)
        openWarpMeeting(Other->Meeting, Other->Mask);
    leave();
  }

  /// The arguments own no memory, since the fiber's stack is never unwound.
  [[noreturn]] void fail(const char *Message, int Line = 0) {
    Failure = "thread " + std::to_string(Current->Id) + " of block " +
              std::to_string(Current->Block.Id) +
              (Line ? ", line " + std::to_string(Line) : "") + ": " + Message;
    leave();
  }

  void step() {
    if (++NumSteps > MaxSteps)
      fail("no end");
    // Now and then, hold a thread up until the others can go no further.
    bool Stalls = !IdleRounds && !below(StallPeriod);
    if (!Stalls && StepsLeft--)
      return;
    (Stalls ? Sleeping : Ready).push_back(Current);
    Current->Fiber.suspend();
  }

  void sleep() {
    auto Found = LastChanges.find(Current->Watched);
    if (Found != LastChanges.end() && Found->second > Current->WatchedSince) {
      Current->Watched = nullptr;
      return step();
    }
    Sleeping.push_back(Current);
    Current->Fiber.suspend();
  }

  template <typename T> T load(const T &Word) {
    step();
    Current->Watched = &Word;
    Current->WatchedSince = NumSteps;
    return Word;
  }

  /// Replaces \p Word by the result of \p Update, and returns its old value.
  template <typename T, typename UpdateTy> T update(T &Word, UpdateTy Update) {
    if (Current->Fiber.owns(&Word))
      fail("an atomic operation on the stack");
    T Old = load(Word);
    Word = Update(Old);
    if (Word != Old) {
      IdleRounds = 0;
      LastChanges[&Word] = NumSteps;
      std::erase_if(Sleeping, [&](GPUThreadTy *Thread) {
        return Thread->Watched == &Word && Ready.emplace_back(Thread);
      });
    }
    step();
    return Old;
  }

  uint32_t meet(MeetingTy Meeting, uint32_t Mask, uint32_t Value = 0,
                uint32_t Source = 0) {
    step();
    GPUThreadTy &Self = *Current;
    Self.Meeting = Meeting;
    Self.Mask = Mask;
    Self.Value = Value;
    Self.Source = Source % WarpSize;
    IdleRounds = 0;
    if (Meeting < MeetingTy::Sync) {
      ++Self.Block.NumAtBarrier;
      openBarrier();
    } else if (Mask >> Self.Id % WarpSize & 1) {
      openWarpMeeting(Meeting, Mask);
    } else {
      fail("a lane is not in its own mask");
    }
    Self.Fiber.suspend();
    return Self.Result;
  }

  void *findVariable(const char *Name, size_t Size) {
    step();
    std::vector<uint64_t> &Words = Current->Block.Variables[Name];
    while (Words.size() * sizeof(uint64_t) < Size)
      Words.push_back(Random());
    return Words.data();
  }

  const GridTy Grid;
  GPUThreadTy *Current = nullptr;
  uint64_t NumSteps = 0;

private:
  uint32_t below(uint32_t Limit) { return (Random() >> 32) * Limit >> 32; }

  template <typename T> T takeAny(std::vector<T> &Items) {
    std::swap(Items[below(Items.size())], Items.back());
    T Item = Items.back();
    Items.pop_back();
    return Item;
  }

  [[noreturn]] void leave() {
    Current->Fiber.suspend();
    std::abort();
  }

  void startBlock(uint32_t Id) {
    GPUBlockTy &Block = Blocks.emplace_back(Id, Grid.BlockSize);
    for (uint32_t Thread = 0; Thread < Grid.BlockSize; ++Thread)
      Ready.push_back(
          &Block.Threads.emplace_back(Block, Thread, 1 << below(NumSpeeds)));
  }

  void release(GPUThreadTy &Thread) {
    Thread.Meeting = MeetingTy::None;
    Ready.push_back(&Thread);
  }

  void openBarrier() {
    GPUBlockTy &Block = Current->Block;
    if (Block.NumAtBarrier != Block.NumLive)
      return;
    Block.NumAtBarrier = 0;
    for (GPUThreadTy &Thread : Block.Threads)
      if (!Thread.HasEnded)
        release(Thread);
  }

  /// Returns null unless the lane of the current warp exists and is running.
  GPUThreadTy *findLane(uint32_t Lane) const {
    uint32_t Id = Current->Id / WarpSize * WarpSize + Lane;
    std::deque<GPUThreadTy> &Threads = Current->Block.Threads;
    return Id < Threads.size() && !Threads[Id].HasEnded ? &Threads[Id]
                                                        : nullptr;
  }

  void openWarpMeeting(MeetingTy Meeting, uint32_t Mask) {
    GPUThreadTy *Members[WarpSize] = {};
    uint32_t Votes = 0;
    for (uint32_t Lane = 0; Lane < WarpSize; ++Lane) {
      GPUThreadTy *Thread = Mask >> Lane & 1 ? findLane(Lane) : nullptr;
      if (Thread && (Thread->Meeting != Meeting || Thread->Mask != Mask))
        return;
      Members[Lane] = Thread;
      Votes |= uint32_t{Thread && Thread->Value} << Lane;
    }
    for (GPUThreadTy *Thread : Members) {
      if (!Thread)
        continue;
      GPUThreadTy *Source = Members[Thread->Source];
      Thread->Result = Meeting == MeetingTy::Ballot ? Votes
                       : Source                     ? Source->Value
                                                    : Random();
      release(*Thread);
    }
  }

  std::string describeDeadlock() const {
    std::map<MeetingTy, unsigned> Counts;
    for (const GPUBlockTy &Block : Blocks)
      for (const GPUThreadTy &Thread : Block.Threads)
        if (!Thread.HasEnded)
          ++Counts[Thread.Meeting];
    std::string Text = "deadlock:";
    for (auto [Meeting, Count] : Counts)
      Text += " " + std::to_string(Count) + " in " +
              MeetingNames[static_cast<int>(Meeting)];
    return Text;
  }

  const std::function<void()> &Kernel;
  std::mt19937_64 Random;
  /// Some launches keep their threads close together, and some far apart.
  const uint32_t NumSpeeds = 1 + below(8);
  const uint32_t StallPeriod = 8 << below(10);

  std::list<GPUBlockTy> Blocks;
  std::vector<GPUThreadTy *> Ready;
  std::vector<GPUThreadTy *> Sleeping;
  /// The step at which each word was last changed.
  std::map<const void *, uint64_t> LastChanges;
  uint32_t StepsLeft = 0;
  unsigned IdleRounds = 0;
  std::string Failure;
};

GPUTy *GPU = nullptr;
std::string Output;

void runThread() { GPU->runCurrent(); }

} // namespace

std::string launch(const GridTy &Grid, const std::function<void()> &Kernel) {
  GPUTy Launch(Grid, Kernel);
  GPU = &Launch;
  Output.clear();
  std::string Failure = Launch.run();
  GPU = nullptr;
  return Failure;
}

const std::string &getOutput() { return Output; }

void preempt() { GPU->step(); }

void failAssertion(const char *Condition, int Line) {
  GPU->fail(Condition, Line);
}

} // namespace backhaul::simulator

namespace backhaul::device::hardware {

using simulator::GPU;
using simulator::MeetingTy;

uint32_t threadId(int Axis) { return Axis ? 0 : GPU->Current->Id; }
uint32_t blockSize(int Axis) { return Axis ? 1 : GPU->Grid.BlockSize; }
uint32_t blockId(int Axis) { return Axis ? 0 : GPU->Current->Block.Id; }
uint32_t gridSize(int Axis) { return Axis ? 1 : GPU->Grid.NumBlocks; }

void barrier() { GPU->meet(MeetingTy::Barrier, 0); }

void syncLanes(uint32_t Mask) { GPU->meet(MeetingTy::Sync, Mask); }
uint32_t ballot(uint32_t Mask, bool Vote) {
  return GPU->meet(MeetingTy::Ballot, Mask, Vote);
}
uint32_t shuffle(uint32_t Mask, uint32_t Value, uint32_t Lane) {
  return GPU->meet(MeetingTy::Shuffle, Mask, Value, Lane);
}
uint32_t activeLanes() { return 1U << threadId() % WarpSize; }

uint32_t load(const uint32_t &Word) { return GPU->load(Word); }
uint64_t load(const uint64_t &Word) { return GPU->load(Word); }
void store(uint32_t &Word, uint32_t Value) {
  GPU->update(Word, [=](uint32_t) { return Value; });
}
void store(uint64_t &Word, uint64_t Value) {
  GPU->update(Word, [=](uint64_t) { return Value; });
}
uint32_t add(uint32_t &Word, uint32_t Value) {
  return GPU->update(Word, [=](uint32_t Old) { return Old + Value; });
}
uint64_t add(uint64_t &Word, uint64_t Value) {
  return GPU->update(Word, [=](uint64_t Old) { return Old + Value; });
}
uint64_t setBits(uint64_t &Word, uint64_t Bits) {
  return GPU->update(Word, [=](uint64_t Old) { return Old | Bits; });
}
uint64_t clearBits(uint64_t &Word, uint64_t Bits) {
  return GPU->update(Word, [=](uint64_t Old) { return Old & ~Bits; });
}
uint64_t compareAndSwap(uint64_t &Word, uint64_t Expected, uint64_t Value) {
  return GPU->update(
      Word, [=](uint64_t Old) { return Old == Expected ? Value : Old; });
}

void fenceBlock() { GPU->step(); }
void fence() { GPU->step(); }
void fenceInOrder() { GPU->step(); }

void sleep(uint32_t) { GPU->sleep(); }
uint64_t nanoseconds() { return GPU->NumSteps; }

bool isOnStack(const void *Address) {
  return GPU->Current->Fiber.owns(Address);
}
void *findTeamVariable(const char *Name, size_t Size) {
  return GPU->findVariable(Name, Size);
}
void *dynamicSharedMemory() {
  return findTeamVariable("dynamic", simulator::DynamicSharedSize);
}
void *&threadState() { return GPU->Current->State; }

void print(const char *Prefix, const char *Line) {
  simulator::Output += std::string(Prefix) + Line + "\n";
}
void fail(const char *Message) { GPU->fail(Message); }

} // namespace backhaul::device::hardware
