//===- Support.h - LLVM's basic types, and errors ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_SUPPORT_H
#define BACKHAUL_COMMON_SUPPORT_SUPPORT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

/// Declares an entry point of the library. exports.map gives it its version.
#define BACKHAUL_EXPORT extern "C" [[gnu::visibility("default")]]

/// Checks an invariant, in builds that have the tests. LLVM's own assertions
/// stay off there, as they would slow the benchmarks.
#ifdef BACKHAUL_ASSERTIONS
#define BACKHAUL_ASSERT(Condition, Text)                                       \
  ((Condition) ? void()                                                        \
               : llvm::llvm_unreachable_internal(Text, __FILE__, __LINE__))
#else
#define BACKHAUL_ASSERT(Condition, Text) void(sizeof(!(Condition)))
#endif

namespace backhaul {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::function_ref;
using llvm::MutableArrayRef;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using llvm::StringRef;
using llvm::unique_function;

constexpr size_t KiB = 1024;
constexpr size_t MiB = 1024 * KiB;
constexpr size_t CacheLineSize = 64;

/// \p Format is in llvm::formatv's syntax.
template <typename... ArgsTy>
std::string formatText(const char *Format, const ArgsTy &...Args) {
  return llvm::formatv(Format, Args...).str();
}

/// Formats an error. The message should name the cause and, if there is one,
/// the remedy.
template <typename... ArgsTy>
[[gnu::cold, gnu::noinline]] Error makeError(const char *Format,
                                             const ArgsTy &...Args) {
  return llvm::createStringError(std::make_error_code(std::errc::io_error),
                                 formatText(Format, Args...));
}

/// Puts "Subject: " in front of the text of \p Err, if that is a failure.
inline Error prefixError(StringRef Subject, Error Err) {
  return Err ? makeError("{0}: {1}", Subject, llvm::toString(std::move(Err)))
             : Error::success();
}

inline uintptr_t toAddress(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

template <typename T = void> T *toPointer(uintptr_t Address) {
  return reinterpret_cast<T *>(Address); // NOLINT(performance-no-int-to-ptr)
}

/// Adds a byte offset to a pointer. Unlike pointer arithmetic, this is valid
/// for device pointers and for results outside any object.
inline void *advance(const void *Pointer, uintptr_t Bytes) {
  return toPointer(toAddress(Pointer) + Bytes);
}

/// \p Ranges is an ordered map of disjoint ranges, keyed by start address, and
/// \p SizeOf gives a range's size from its mapped value. Returns the last range
/// that overlaps the \p Size bytes at \p Begin, or Ranges.end() if none does.
auto findLastOverlap(auto &Ranges, auto SizeOf, uintptr_t Begin,
                     size_t Size = 1) {
  auto Last = Ranges.upper_bound(Begin + (Size - 1));
  if (Last == Ranges.begin())
    return Ranges.end();
  --Last;
  return Last->first + std::invoke(SizeOf, Last->second) > Begin ? Last
                                                                 : Ranges.end();
}

/// Returns the process-wide instance of T. It is never destroyed, since exit
/// handlers and other threads may use the runtime until the process is gone.
template <typename T> T &immortal() {
  static T *const Instance = new T;
  return *Instance;
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_SUPPORT_H
