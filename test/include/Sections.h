// Checks which bytes of a mapped object a `target update` has moved.

#ifndef BACKHAUL_TEST_SECTIONS_H
#define BACKHAUL_TEST_SECTIONS_H

#include "Offload.h"

enum Side { Host, Device };
enum { LargestObject = 4096 };

/// The bytes of the object under test that should have moved.
static bool Marked[LargestObject];

/// Differs between the sides, and between bytes that are near each other.
static inline unsigned char patternOf(enum Side Origin, size_t Offset) {
  return (unsigned char)(Offset % 127 * 2 + Origin);
}

static inline void fill(void *Object, size_t Size) {
  unsigned char *Bytes = (unsigned char *)Object;
  for (size_t I = 0; I < Size; ++I)
    Bytes[I] = patternOf(Device, I);
  copyToDevice(deviceAddressOf(Object), Object, Size);
  for (size_t I = 0; I < Size; ++I)
    Bytes[I] = patternOf(Host, I);
}

static inline void expectMoved(const void *Object, size_t Size, enum Side To,
                               const char *File, int Line) {
  unsigned char Bytes[2][LargestObject];
  memcpy(Bytes[Host], Object, Size);
  copyFromDevice(Bytes[Device], deviceAddressOf(Object), Size);
  enum Side From = To == Host ? Device : Host;
  for (size_t I = 0; I < Size; ++I) {
    expectEqual(Bytes[From][I], patternOf(From, I), "a source byte", File,
                Line);
    expectEqual(Bytes[To][I], patternOf(Marked[I] ? From : To, I),
                Marked[I] ? "a byte in the section" : "a byte outside it", File,
                Line);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

/// Loops over the indices of `[Lower:Count:Stride]`.
#define EACH(Index, Lower, Count, Stride)                                      \
  for (int Index = Lower; Index < (Lower) + (Count) * (Stride); Index += Stride)

#define MARK(Part) memset(&Marked[(char *)&(Part) - Start], 1, sizeof(Part))

/// Expects that, since fill, just the parts that the last argument marks have
/// moved to the side `To`.
#define MOVED(Object, To, ...)                                                 \
  do {                                                                         \
    char *Start = (char *)&(Object);                                           \
    memset(Marked, 0, sizeof Marked);                                          \
    __VA_ARGS__;                                                               \
    expectMoved(Start, sizeof(Object), To, __FILE__, __LINE__);                \
  } while (0)

/// Updates a section of `Object` in each direction.
#define MOVES(Object, Section, ...)                                            \
  do {                                                                         \
    fill(&(Object), sizeof(Object));                                           \
    PRAGMA(omp target update from(Section))                                    \
    MOVED(Object, Host, __VA_ARGS__);                                          \
    fill(&(Object), sizeof(Object));                                           \
    PRAGMA(omp target update to(Section))                                      \
    MOVED(Object, Device, __VA_ARGS__);                                        \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

#endif // BACKHAUL_TEST_SECTIONS_H
