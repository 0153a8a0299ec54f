//===- NewDelete.cpp - Every form of operator new and delete --------------===//
//
// Clang's headers define the plainest forms inline, over malloc and free. These
// use the same blocks, so the two sets can be mixed.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

// NOLINTBEGIN(readability-identifier-naming)
namespace std {
struct nothrow_t {};
enum class align_val_t : size_t {};
extern const nothrow_t nothrow;
[[gnu::weak]] const nothrow_t nothrow;
} // namespace std
// NOLINTEND(readability-identifier-naming)

namespace backhaul::libc {

static void *expectBlock(void *Block) {
  if (!Block)
    fail("operator new",
         "the device heap has room; raise LIBOMPTARGET_HEAP_SIZE");
  return Block;
}

/// The driver may answer a request for no bytes with null.
static void *allocatePlain(size_t Size) { return malloc(Size ? Size : 1); }

/// Keeps the address of the whole block just in front of the aligned part.
static void *allocateAligned(size_t Size, std::align_val_t Wanted) {
  size_t Alignment = larger(static_cast<size_t>(Wanted), sizeof(void *));
  if (__builtin_add_overflow(Size, Alignment, &Size))
    return nullptr;
  auto *Block = static_cast<char *>(malloc(Size));
  if (!Block)
    return nullptr;
  char *Aligned = __builtin_align_up(Block + 1, Alignment);
  reinterpret_cast<char **>(Aligned)[-1] = Block;
  return Aligned;
}

static void freeAligned(void *Aligned) {
  if (Aligned)
    free(static_cast<char **>(Aligned)[-1]);
}

} // namespace backhaul::libc

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_DEFINE_OPERATORS(New, Delete)                                 \
  void *operator New(size_t Size) {                                            \
    return backhaul::libc::expectBlock(backhaul::libc::allocatePlain(Size));   \
  }                                                                            \
  void *operator New(size_t Size, const std::nothrow_t &) noexcept {           \
    return backhaul::libc::allocatePlain(Size);                                \
  }                                                                            \
  void *operator New(size_t Size, std::align_val_t Alignment) {                \
    return backhaul::libc::expectBlock(                                        \
        backhaul::libc::allocateAligned(Size, Alignment));                     \
  }                                                                            \
  void *operator New(size_t Size, std::align_val_t Alignment,                  \
                     const std::nothrow_t &) noexcept {                        \
    return backhaul::libc::allocateAligned(Size, Alignment);                   \
  }                                                                            \
  void operator Delete(void *Block) noexcept { backhaul::libc::free(Block); }  \
  void operator Delete(void *Block, size_t) noexcept {                         \
    backhaul::libc::free(Block);                                               \
  }                                                                            \
  void operator Delete(void *Block, const std::nothrow_t &) noexcept {         \
    backhaul::libc::free(Block);                                               \
  }                                                                            \
  void operator Delete(void *Block, std::align_val_t) noexcept {               \
    backhaul::libc::freeAligned(Block);                                        \
  }                                                                            \
  void operator Delete(void *Block, size_t, std::align_val_t) noexcept {       \
    backhaul::libc::freeAligned(Block);                                        \
  }                                                                            \
  void operator Delete(void *Block, std::align_val_t,                          \
                       const std::nothrow_t &) noexcept {                      \
    backhaul::libc::freeAligned(Block);                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

BACKHAUL_DEFINE_OPERATORS(new, delete)
BACKHAUL_DEFINE_OPERATORS(new[], delete[])
