// What the programs from loop_nests.py have in common. They hold each loop nest
// twice, with and without its directives, and compare the two.

#ifndef BACKHAUL_TEST_DIFFERENTIAL_LOOPNESTS_H
#define BACKHAUL_TEST_DIFFERENTIAL_LOOPNESTS_H

#include "Checks.h"

#include <stdint.h>

static inline uint64_t mix(uint64_t Left, uint64_t Right) {
  uint64_t Value = (Left + 1) * 0x9e3779b97f4a7c15 + Right * 0xbf58476d1ce4e5b9;
  return Value ^ Value >> 29;
}

/// Gives a local's address to code that is not inlined.
[[gnu::noinline]] static void mixInto(uint64_t *Value, uint64_t Other) {
  *Value = mix(*Value, Other);
}

/// The members have different sizes and are combined in different ways.
struct Tally {
  double Sum;
  uint8_t Bits;
  int32_t Most;
};

static inline Tally merge(Tally Left, Tally Right) {
  return {Left.Sum + Right.Sum, static_cast<uint8_t>(Left.Bits ^ Right.Bits),
          Left.Most > Right.Most ? Left.Most : Right.Most};
}

#pragma omp declare reduction(merge:Tally : omp_out = merge(omp_out, omp_in))  \
    initializer(omp_priv = Tally{0, 0, -1})

/// The memory that one version of a nest works on, and its scalar results.
class Outcome {
public:
  explicit Outcome(long Size)
      : Size(Size), Out(new uint64_t[Size]), In(new uint64_t[Size]),
        Seen(new uint64_t[Size]()) {
    for (long I = 0; I < Size; ++I) {
      Out[I] = I;
      In[I] = mix(I, 0);
    }
  }
  Outcome(const Outcome &) = delete;
  ~Outcome() {
    delete[] Out;
    delete[] In;
    delete[] Seen;
  }

  /// Records the bits of a variable.
  template <typename T> void note(const char *Name, T Value) {
    static_assert(sizeof Value <= sizeof(uint64_t));
    EXPECT(NumNotes < COUNT_OF(Notes));
    Notes[NumNotes] = {Name, 0};
    memcpy(&Notes[NumNotes++].Bits, &Value, sizeof Value);
  }

  /// Prints the first differences. Returns true if there are none.
  bool matches(const Outcome &Expected, const char *Run) const {
    int Differences = 0;
    auto Compare = [&](const char *Name, long Index, uint64_t A, uint64_t E) {
      if (A != E && ++Differences <= 3)
        printf("%s: %s (%ld) is %#lx, expected %#lx\n", Run, Name, Index, A, E);
    };
    for (int I = 0; I < NumNotes; ++I)
      Compare(Notes[I].Name, I, Notes[I].Bits, Expected.Notes[I].Bits);
    for (long I = 0; I < Size; ++I)
      Compare("Out", I, Out[I], Expected.Out[I]);
    return Differences == 0;
  }

  /// The host cannot predict which thread runs an iteration, but two builds of
  /// a program must agree on it.
  void printGeometry(const char *Run) const {
    uint64_t Digest = 0;
    for (long I = 0; I < Size; ++I)
      Digest = Seen[I] ? mix(Digest + I, Seen[I]) : Digest;
    if (Digest)
      printf("%s: geometry %016lx\n", Run, Digest);
  }

  const long Size;
  uint64_t *const Out, *const In;
  /// What the team routines returned in each iteration.
  uint64_t *const Seen;

private:
  struct {
    const char *Name;
    uint64_t Bits;
  } Notes[256];
  int NumNotes = 0;
};

/// Runs both versions of a nest with the same arguments.
template <typename Nest, typename... Arguments>
void compare(const char *Run, Nest OnDevice, Nest OnHost, long Size,
             Arguments... Values) {
  Outcome Actual(Size), Expected(Size);
  OnDevice(Actual, Values...);
  OnHost(Expected, Values...);
  VERIFY(Actual.matches(Expected, Run));
  Actual.printGeometry(Run);
}

#endif // BACKHAUL_TEST_DIFFERENTIAL_LOOPNESTS_H
