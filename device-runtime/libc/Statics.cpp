//===- Statics.cpp - Static variables in C++ functions --------------------===//
//
// The functions of the Itanium C++ ABI that construct such a variable once, and
// destroy it at the end.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {
namespace {

/// The first word of a guard. The compiler's own code reads only the first
/// byte, with acquire order.
enum GuardBits : uint16_t { GuardDone = 0x1, GuardBusy = 0x100 };

struct DestructorTy {
  void (*Function)(void *);
  void *Object;
  DestructorTy *Older;
};

} // namespace

BACKHAUL_C_LINKAGE {

  int __cxa_guard_acquire(uint32_t *Guard) {
    for (uint32_t Tries = 0;; reverse::platform::relax(++Tries)) {
      uint32_t Old = reverse::platform::fetchOrAcquire(Guard, GuardBusy);
      if (Old != GuardBusy)
        return Old == 0;
    }
  }

  void __cxa_guard_release(uint32_t *Guard) {
    reverse::platform::storeRelease(Guard, GuardDone);
  }

  void __cxa_guard_abort(uint32_t *Guard) {
    reverse::platform::storeRelease(Guard, 0);
  }

  /// The newest DestructorTy. Only a later kernel walks the list, so relaxed
  /// order is enough.
  [[gnu::weak]] void *__backhaul_libc_destructors = nullptr;

#ifdef __NVPTX__
  /// An image has one list of destructors, so only this address is ever used.
  [[gnu::weak]] void *__dso_handle = nullptr;
#endif

  int __cxa_atexit(void (*Function)(void *), void *Object, void * /*Library*/) {
    auto *Entry = static_cast<DestructorTy *>(malloc(sizeof(DestructorTy)));
    if (!Entry)
      return -1;
    *Entry = {Function, Object,
              static_cast<DestructorTy *>(__atomic_exchange_n(
                  &__backhaul_libc_destructors, Entry, __ATOMIC_RELAXED))};
    return 0;
  }

  /// The clang plugin makes this a destructor of each module that calls
  /// __cxa_atexit. It runs on one thread.
  void __backhaul_libc_finalize() {
    while (auto *Entry =
               static_cast<DestructorTy *>(__backhaul_libc_destructors)) {
      __backhaul_libc_destructors = Entry->Older;
      Entry->Function(Entry->Object);
      free(Entry);
    }
  }

} // BACKHAUL_C_LINKAGE

} // namespace backhaul::libc
