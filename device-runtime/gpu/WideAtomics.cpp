//===- WideAtomics.cpp - Atomic objects of any size -----------------------===//
//
// These functions have the parameters of libatomic's generic functions, and the
// compiler plugin redirects calls of those here.
//
// An aligned object of 1, 2, 4 or 8 bytes uses the hardware's atomics, because
// other code may access it with them. Every other object is guarded by a
// sequence lock: a counter that is odd while a thread writes. Readers, and a
// compare-and-exchange that fails, only read the counter. With an ordinary
// lock, N threads that update one object would queue N * N / 2 times.
//
//===----------------------------------------------------------------------===//

#include <stddef.h>
#include <stdint.h>

extern "C" {
/// Objects share these counters by address. Like the runtime's other variables
/// they are weak, so that all objects of an image use the same ones.
[[gnu::weak]] uint32_t __backhaul_atomic_sequences[256];
}

namespace backhaul::wide_atomics {
namespace {

/// Calls \p Action with \p Object as a pointer to the widest integer that
/// divides both its address and its size.
template <typename ActionTy>
auto withWords(size_t Size, void *Object, ActionTy Action) {
  uintptr_t Bits = reinterpret_cast<uintptr_t>(Object) | Size;
  if (Bits % 8 == 0)
    return Action(static_cast<uint64_t *>(Object));
  if (Bits % 4 == 0)
    return Action(static_cast<uint32_t *>(Object));
  if (Bits % 2 == 0)
    return Action(static_cast<uint16_t *>(Object));
  return Action(static_cast<uint8_t *>(Object));
}

template <typename WordTy> WordTy getWord(const void *Buffer, size_t Index) {
  WordTy Word;
  __builtin_memcpy(&Word,
                   static_cast<const char *>(Buffer) + Index * sizeof(WordTy),
                   sizeof(WordTy));
  return Word;
}

template <typename WordTy>
void setWord(void *Buffer, size_t Index, WordTy Word) {
  __builtin_memcpy(static_cast<char *>(Buffer) + Index * sizeof(WordTy), &Word,
                   sizeof(WordTy));
}

/// One atomic object. The buffers that its functions take may be misaligned.
template <typename WordTy> class ObjectTy {
public:
  ObjectTy(WordTy *Words, size_t Size)
      : Words(Words), Count(Size / sizeof(WordTy)),
        Sequence(
            &__backhaul_atomic_sequences[reinterpret_cast<uintptr_t>(Words) /
                                         16 % 256]) {}

  void load(void *Result) const {
    if (Count == 1)
      return setWord(Result, 0, __atomic_load_n(Words, __ATOMIC_ACQUIRE));
    while (!tryRead(waitForWriter(), Result))
      ;
  }

  /// \p Old may be null, or the same buffer as \p New.
  void exchange(const void *New, void *Old) const {
    if (Count == 1) {
      WordTy Word =
          __atomic_exchange_n(Words, getWord<WordTy>(New, 0), __ATOMIC_ACQ_REL);
      if (Old)
        setWord(Old, 0, Word);
      return;
    }
    while (!tryLock(waitForWriter()))
      ;
    for (size_t I = 0; I < Count; ++I) {
      WordTy Word = getWord<WordTy>(New, I);
      if (Old)
        setWord(Old, I, __atomic_load_n(Words + I, __ATOMIC_RELAXED));
      __atomic_store_n(Words + I, Word, __ATOMIC_RELAXED);
    }
    unlock();
  }

  bool compareExchange(void *Expected, const void *New) const {
    if (Count == 1) {
      WordTy Word = getWord<WordTy>(Expected, 0);
      bool Done = __atomic_compare_exchange_n(
          Words, &Word, getWord<WordTy>(New, 0), false, __ATOMIC_ACQ_REL,
          __ATOMIC_ACQUIRE);
      setWord(Expected, 0, Word);
      return Done;
    }
    uint32_t Version;
    do {
      Version = waitForWriter();
      if (failsWithoutLock(Version, Expected))
        return false;
    } while (!tryLock(Version));

    bool Equal = true;
    for (size_t I = 0; I < Count; ++I) {
      WordTy Word = __atomic_load_n(Words + I, __ATOMIC_RELAXED);
      Equal &= Word == getWord<WordTy>(Expected, I);
      setWord(Expected, I, Word);
    }
    for (size_t I = 0; Equal && I < Count; ++I)
      __atomic_store_n(Words + I, getWord<WordTy>(New, I), __ATOMIC_RELAXED);
    unlock();
    return Equal;
  }

private:
  /// Returns the counter's value once it is even.
  uint32_t waitForWriter() const {
    for (;;)
      if (uint32_t Version = __atomic_load_n(Sequence, __ATOMIC_ACQUIRE);
          Version % 2 == 0)
        return Version;
  }

  /// Copies the object, and returns whether nobody wrote since \p Version. If
  /// a load sees a writer's word, it synchronizes with the fence in tryLock(),
  /// and so the last load sees that the counter has changed.
  bool tryRead(uint32_t Version, void *Result) const {
    for (size_t I = 0; I < Count; ++I)
      setWord(Result, I, __atomic_load_n(Words + I, __ATOMIC_ACQUIRE));
    return __atomic_load_n(Sequence, __ATOMIC_RELAXED) == Version;
  }

  /// If a small object is seen to differ from \p Expected, stores its value
  /// there and returns true.
  bool failsWithoutLock(uint32_t Version, void *Expected) const {
    WordTy Seen[32 / sizeof(WordTy)];
    if (Count * sizeof(WordTy) > sizeof(Seen) || !tryRead(Version, Seen))
      return false;
    bool Differs = false;
    for (size_t I = 0; I < Count; ++I) {
      Differs |= Seen[I] != getWord<WordTy>(Expected, I);
      setWord(Expected, I, Seen[I]);
    }
    return Differs;
  }

  bool tryLock(uint32_t Version) const {
    if (!__atomic_compare_exchange_n(Sequence, &Version, Version + 1, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return false;
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    return true;
  }

  void unlock() const { __atomic_fetch_add(Sequence, 1, __ATOMIC_RELEASE); }

  WordTy *Words;
  size_t Count;
  uint32_t *Sequence;
};

/// Calls \p Action with the object. Its functions all acquire and release, so
/// only the strongest order needs a fence.
template <typename ActionTy>
auto withObject(size_t Size, void *Object, int Order, ActionTy Action) {
  if (Order == __ATOMIC_SEQ_CST)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return withWords(Size, Object,
                   [&](auto *Words) { return Action(ObjectTy(Words, Size)); });
}

} // namespace

extern "C" {

void __backhaul_atomic_load(size_t Size, void *Object, void *Result,
                            int Order) {
  withObject(Size, Object, Order, [&](auto Atomic) { Atomic.load(Result); });
}

void __backhaul_atomic_exchange(size_t Size, void *Object, void *New, void *Old,
                                int Order) {
  withObject(Size, Object, Order,
             [&](auto Atomic) { Atomic.exchange(New, Old); });
}

void __backhaul_atomic_store(size_t Size, void *Object, void *New, int Order) {
  __backhaul_atomic_exchange(Size, Object, New, nullptr, Order);
}

bool __backhaul_atomic_compare_exchange(size_t Size, void *Object,
                                        void *Expected, void *New,
                                        int SuccessOrder, int FailureOrder) {
  int Order = SuccessOrder > FailureOrder ? SuccessOrder : FailureOrder;
  return withObject(Size, Object, Order, [&](auto Atomic) {
    return Atomic.compareExchange(Expected, New);
  });
}

bool __backhaul_atomic_is_lock_free(size_t Size, void *Object) {
  return withWords(Size, Object,
                   [&](auto *Words) { return sizeof(*Words) == Size; });
}

} // extern "C"

} // namespace backhaul::wide_atomics
