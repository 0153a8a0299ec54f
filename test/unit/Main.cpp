//===- Main.cpp - Runs the unit tests with a fixed seed -------------------===//

#include <cstdlib>
#include <gtest/gtest.h>

int main(int Argc, char **Argv) {
  // Set RC_PARAMS to explore other cases.
  setenv("RC_PARAMS", "seed=1 max_success=200", /*replace=*/0);
  testing::InitGoogleTest(&Argc, Argv);
  return RUN_ALL_TESTS();
}
