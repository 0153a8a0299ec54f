//===- Support.h - LLVM's vocabulary, and errors ----------------*- C++ -*-===//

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
#include <string>

/// Declares an entry point of the library. exports.map gives it its version.
#define BACKHAUL_EXPORT extern "C" [[gnu::visibility("default")]]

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

/// The text names the cause and, where there is one, the remedy.
template <typename... ArgsTy>
[[gnu::cold, gnu::noinline]] Error makeError(const char *Format,
                                             const ArgsTy &...Args) {
  return llvm::createStringError(std::make_error_code(std::errc::io_error),
                                 formatText(Format, Args...));
}

inline uintptr_t toAddress(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

template <typename T = void> T *toPointer(uintptr_t Address) {
  return reinterpret_cast<T *>(Address); // NOLINT(performance-no-int-to-ptr)
}

/// Also right for device pointers, and for results outside any object.
inline void *advance(const void *Pointer, uintptr_t Bytes) {
  return toPointer(toAddress(Pointer) + Bytes);
}

/// The process's one T. It is never destroyed, since exit handlers and other
/// threads may use the runtime until the process is gone.
template <typename T> T &immortal() {
  static T *const Instance = new T;
  return *Instance;
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_SUPPORT_H
