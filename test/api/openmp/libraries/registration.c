// Mistakes in registration are reported and harm nothing.
//
// RUN: %cc %s -o %t
// RUN: not env OMP_TARGET_OFFLOAD=default %t 2>&1 | FileCheck %s --implicit-check-not=omptarget

#define _GNU_SOURCE
#include "Registration.h"
#include "Offload.h"

int main(void) {
  EXPECT_EQ(DescriptorCount, 1);
  struct Descriptor *Known = &Descriptors[0], Unknown = *Known;
  registerByHand(Known);
  EXPECT(runsOnDevice());

  // CHECK: omptarget {{error|warning}}: {{.*}}not registered
  unregisterByHand(&Unknown);
  EXPECT(runsOnDevice());

  // CHECK: omptarget {{error|warning}}: {{.*}}registered
  registerByHand(Known);
  EXPECT(runsOnDevice());

  unregisterByHand(Known);
  // CHECK: omptarget {{error|warning}}: {{.*}}not registered
  unregisterByHand(Known);

  registerByHand(Known);
  EXPECT(runsOnDevice());
  unregisterByHand(Known);

  // CHECK: omptarget fatal error 1: {{.*}}no registered image
  runsOnDevice();
}
