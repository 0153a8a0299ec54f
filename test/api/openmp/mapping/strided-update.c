// In a program that plain clang built, `target update` of a non-contiguous
// section moves its elements and no others, or stops with a message.
//
// These are the sections that clang describes well enough. The wrappers mend
// the others, which compiler/mends/strided-update.c tests.
//
// RUN: %stock-cc %s -o %t
// RUN: %backhaul run -- %t sections
// RUN: %backhaul run -- %t endOfPage
// RUN: %backhaul run -- %t neighbour
// RUN: %if by-clang23 %{ %backhaul run -- %t exactShapes %} \
// RUN: %else %{ not %backhaul run -- %t twoShapes 2>&1 | FileCheck %s --check-prefix=TWO %}
// RUN: not %backhaul run -- %t noShape 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not %backhaul run -- %t secondMember 2>&1 | FileCheck %s
// RUN: %if by-clang22 || by-clang23 %{ %backhaul run -- %t members %} \
// RUN: %else %{ not %backhaul run -- %t members 2>&1 | FileCheck %s %}
//
// CHECK: omptarget {{.*}}cannot update the strided section {{.*}}backhaul-cc

#include "Sections.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static int Grid[4][6][10];
static char Bytes[4][6][10];
static int Fourfold[2][3][4][5];
static volatile int One = 1;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SECTION(Lower, Count, Stride) [Lower:Count:Stride]
#define EACH_PLANE(...) EACH(I, __VA_ARGS__)
#define EACH_ROW(...) EACH(J, __VA_ARGS__)
#define EACH_COLUMN(...) EACH(K, __VA_ARGS__)
#define MOVES_BLOCK(Array, P, R, C)                                            \
  MOVES(Array, Array SECTION P SECTION R SECTION C,                            \
        EACH_PLANE P EACH_ROW R EACH_COLUMN C MARK(Array[I][J][K]))
// NOLINTEND(bugprone-macro-parentheses)

static void sections(void) {
#pragma omp target enter data map(alloc : Grid, Bytes, Fourfold)
  MOVES_BLOCK(Grid, (0, 2, 2), (0, 3, 2), (1, 3, 3));  // Strides throughout.
  MOVES_BLOCK(Grid, (0, 2, 3), (2, 3, 1), (4, 5, 1));  // Inner blocks.
  MOVES_BLOCK(Grid, (0, 4, 1), (0, 3, 2), (9, 1, 1));  // In the last column.
  MOVES_BLOCK(Grid, (0, 4, 1), (0, 2, 4), (0, 10, 1)); // Whole rows.
  MOVES_BLOCK(Grid, (3, 1, 1), (1, 5, 1), (0, 5, 2));  // Part of one plane.

  // Clang now passes a size in bytes where the number of dimensions belongs.
  for (int Count = 0; Count <= 5; ++Count) {
    MOVES_BLOCK(Grid, (0, 2, 2), (1, Count, 1), (0, Count, 2));
    MOVES_BLOCK(Grid, (0, 2, 3), (0, 1, 1), (3, Count, 1));
    MOVES_BLOCK(Bytes, (0, 2, 3), (1, 2, 1), (3, Count, 1));
  }

  // A first column looks like an element. LLVM gets these right.
  int Count = One;
  MOVES(Fourfold, Fourfold [0:2] [0:2] [1:2] [0:Count],
        EACH(I, 0, 2, 1) EACH(J, 0, 2, 1) EACH(K, 1, 2, 1)
            MARK(Fourfold[I][J][K][0]));
  MOVES_BLOCK(Bytes, (0, 2, 1), (1, 4, 1), (0, 1, 1));
}

struct Dimension {
  uint64_t Offset, Count, Stride;
};

void __tgt_target_data_update(int64_t Device, int32_t Count, void **Bases,
                              void **Begins, int64_t *Sizes, int64_t *Types);

/// Does what clang does, but with the dimensions just before a closed page.
static void fetchBytes(const struct Dimension *Dimensions, size_t Count,
                       int64_t Size) {
  size_t Page = sysconf(_SC_PAGESIZE), Length = Count * sizeof *Dimensions;
  char *Pages = mmap(NULL, 2 * Page, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(Pages != MAP_FAILED && mprotect(Pages + Page, Page, PROT_NONE) == 0);
  void *Base = Bytes,
       *Begin = memcpy(Pages + Page - Length, Dimensions, Length);
  int64_t NonContiguousFrom = INT64_C(1) << 44 | 2;
#pragma omp target enter data map(alloc : Bytes)
  fill(Bytes, sizeof Bytes);
  __tgt_target_data_update(-1, 1, &Base, &Begin, &Size, &NonContiguousFrom);
}

static void endOfPage(void) {
  const struct Dimension Rows[] = {{0, 2, 180}, {0, 1, 10}};
  fetchBytes(Rows, COUNT_OF(Rows), COUNT_OF(Rows));
  MOVED(Bytes, Host, EACH(I, 0, 2, 3) MARK(Bytes[I][0]));
}

/// Clang puts the dimensions of a function's updates next to each other.
static void neighbour(void) {
  const struct Dimension Two[] = {{0, 2, 120}, {0, 8, 1},  {0, 1, 1},
                                  {0, 1, 240}, {0, 1, 60}, {1, 5, 10},
                                  {0, 5, 2},   {0, 1, 1}};
  fetchBytes(Two, COUNT_OF(Two), 8);
  MOVED(Bytes, Host, EACH(I, 0, 2, 2) EACH(K, 0, 8, 1) MARK(Bytes[I][0][K]));
}

static void noShape(void) {
  const struct Dimension Unfinished[] = {{0, 2, 180}, {0, 2, 10}};
  // NONE: omptarget {{.*}}description of it is damaged
  fetchBytes(Unfinished, COUNT_OF(Unfinished), 3);
}

/// Its first two dimensions, and its size, are just those of endOfPage.
static void twoShapes(void) {
  int Count = 2 * One;
#pragma omp target enter data map(alloc : Bytes)
  // TWO: omptarget {{.*}}fits two shapes
#pragma omp target update from(Bytes[0 : 2 : 3][0 : 1][3 : Count])
}

/// Only clang 23 describes these fully.
static void exactShapes(void) {
  int Count = 2 * One;
#pragma omp target enter data map(alloc : Grid, Bytes)
  MOVES_BLOCK(Bytes, (0, 2, 3), (0, 1, 1), (3, Count, 1));
  MOVES_BLOCK(Bytes, (1, 2, 2), (1, 2, 3), (3, Count, 2));
  MOVES_BLOCK(Grid, (1, 2, 2), (1, 2, 3), (3, Count, 2));
}

static struct {
  int First[4][4], Between, Last[4][4];
} Record;

static void members(void) {
#pragma omp target enter data map(alloc : Record)
  MOVES(Record, Record.Last [1:2:2] [1:2],
        EACH(I, 1, 2, 2) EACH(J, 1, 2, 1) MARK(Record.Last[I][J]));
  fill(&Record, sizeof Record);
#pragma omp target update from(Record.Between, Record.First[1 : 2][3 : 1])
  MOVED(Record, Host, MARK(Record.Between);
        EACH(I, 1, 2, 1) MARK(Record.First[I][3]));
}

static void secondMember(void) {
#pragma omp target enter data map(alloc : Record)
#pragma omp target update from(Record.Between, Record.Last[0 : 2][0 : 2])
}

int main(int Argc, char **Argv) {
  EXPECT(runsOnDevice());
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(sections), SCENARIO(endOfPage),
               SCENARIO(neighbour), SCENARIO(noShape), SCENARIO(twoShapes),
               SCENARIO(exactShapes), SCENARIO(members),
               SCENARIO(secondMember));
}
