// What OpenMP says happens to mapped arrays, with no device involved.

#ifndef BACKHAUL_TEST_DIFFERENTIAL_MODEL_H
#define BACKHAUL_TEST_DIFFERENTIAL_MODEL_H

#include "Expect.h"

struct Array {
  int Size;
  /// The program's own array.
  unsigned *Data;
  /// What it and its copy on the device hold once all tasks so far are done.
  unsigned *OnHost, *OnDevice;
  int References;
};

static inline void copyWords(unsigned *To, const unsigned *From, int Count) {
  memcpy(To, From, Count * sizeof *To);
}

static inline void modelEnter(struct Array *A, bool Always) {
  if (A->References++ == 0 || Always)
    copyWords(A->OnDevice, A->OnHost, A->Size);
}

static inline void modelExit(struct Array *A, bool CopiesBack) {
  if (A->References > 0 && --A->References == 0 && CopiesBack)
    copyWords(A->OnHost, A->OnDevice, A->Size);
}

static inline void modelUpdate(struct Array *A, bool ToDevice, int Begin,
                               int Count) {
  if (A->References > 0)
    copyWords((ToDevice ? A->OnDevice : A->OnHost) + Begin,
              (ToDevice ? A->OnHost : A->OnDevice) + Begin, Count);
}

/// The work of every region. Any other order of steps gives another result.
static inline unsigned stir(unsigned Word, unsigned Other) {
  return 31 * Word + Other;
}

#endif // BACKHAUL_TEST_DIFFERENTIAL_MODEL_H
